import { randomBytes } from "node:crypto";
import type { Records, Store } from "../store/store.ts";
import { isAlive, type Owner, thisProcess } from "../system/owner.ts";

export interface Mail {
  /** Who sends it, in a few words for the journal. */
  source: string;
  text: string;
  /** `quiet` mail starts no turn by itself. `requested` mail is the user's wish, and starts one even after a stop. */
  wake?: "quiet" | "requested";
}

export interface StoredMail extends Mail {
  id: string;
  sessionId: string;
  /** Set once the mail is on its way. */
  delivery?: Delivery;
}

/** If it is cut short, or goes in a prompt, the mail has arrived only once the history holds `proof`. */
interface Delivery {
  proof: string;
  inPrompt?: boolean;
  by?: Owner;
}

const isClaimed = ({ delivery }: StoredMail): boolean => delivery?.by !== undefined && isAlive(delivery.by);

/** Messages that wait for a session. Any process may post; the host that has the session open delivers. */
export class Inbox {
  private readonly mail: Records<StoredMail>;
  private readonly readers: Records<Owner>;

  constructor(private readonly store: Store) {
    this.mail = store.records("mail");
    this.readers = store.records("mail-reader", { passing: true });
  }

  /** Commits the mail, as part of the caller's transaction if there is one, and gives its id. */
  post(sessionId: string, mail: Mail): string {
    this.store.ring("inbox");
    return this.save({ ...mail, sessionId, id: newId() }).id;
  }

  /** Forgets mail that has arrived, or is no longer wanted. */
  withdraw(...ids: string[]): void {
    if (!ids.length) return;
    this.store.transaction(() => {
      for (const id of ids) this.mail.delete(id);
    });
  }

  empty(sessionId: string): void {
    this.withdraw(...this.mail.list(sessionId).map(({ id }) => id));
  }

  /** Mail that no live process is delivering, oldest first. */
  waiting(sessionId: string): StoredMail[] {
    return this.mail.list(sessionId).filter((mail) => !isClaimed(mail));
  }

  /** Mail of which only the history can tell whether it has arrived. */
  inDoubt(sessionId: string): StoredMail[] {
    return this.mail.list(sessionId).filter((mail) => mail.delivery && (mail.delivery.inPrompt || !isClaimed(mail)));
  }

  /** Takes the waiting mail, or the piece with this id, for this process to deliver. */
  claim(sessionId: string, way: Omit<Delivery, "by">, id?: string): StoredMail[] {
    const wanted = (): StoredMail[] => this.waiting(sessionId).filter((mail) => mail.id === (id ?? mail.id));
    if (!wanted().length) return [];
    const delivery = { ...way, by: thisProcess() };
    return this.store.transaction(() => wanted().map((mail) => this.save({ ...mail, delivery })));
  }

  /** Gives up claims on mail that may or may not have arrived, and says whether there was any. */
  release(ids: string[]): boolean {
    const left = ids.flatMap((id) => this.mail.get(id) ?? []);
    for (const mail of left) this.save({ ...mail, delivery: mail.delivery && { proof: mail.delivery.proof } });
    return left.length > 0;
  }

  /** Records that the user has taken the session up in this process. Two hosts may have it open. */
  readHere(sessionId: string): void {
    this.readers.put(sessionId, "", thisProcess());
  }

  isReadElsewhere(sessionId: string): boolean {
    const reader = this.readers.get(sessionId);
    return reader !== undefined && reader.pid !== thisProcess().pid && isAlive(reader);
  }

  private save(mail: StoredMail): StoredMail {
    this.mail.put(mail.id, mail.sessionId, mail);
    return mail;
  }
}

export const newId = (): string => randomBytes(6).toString("hex");
