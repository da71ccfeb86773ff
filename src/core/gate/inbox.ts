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
  /** Set while the mail is on its way, so that after a crash the history shows whether it arrived. */
  delivery?: { id: string; by?: Owner };
}

/** Messages that wait for a session. Any process may post; the host that has the session open delivers. */
export class Inbox {
  private readonly mail: Records<StoredMail>;

  constructor(private readonly store: Store) {
    this.mail = store.records("mail");
  }

  /** Commits the mail, as part of the caller's transaction if there is one, and gives its id. */
  post(sessionId: string, mail: Mail): string {
    this.store.ring("inbox");
    return this.save({ ...mail, sessionId, id: newId() }).id;
  }

  /** Takes mail back, because the session has learnt its content another way. */
  withdraw(id: string): void {
    this.mail.delete(id);
  }

  /** Mail that no live process is delivering, oldest first. */
  waiting(sessionId: string): StoredMail[] {
    return this.mail.list(sessionId).filter(({ delivery }) => !delivery?.by || !isAlive(delivery.by));
  }

  /**
   * Hands all waiting mail to `send` and forgets it once that succeeds.
   * `arrived` says whether an earlier, interrupted delivery reached the session after all.
   */
  async deliver(
    sessionId: string,
    arrived: (deliveryId: string) => Promise<boolean>,
    send: (mail: StoredMail[], deliveryId: string) => Promise<void>,
  ): Promise<void> {
    for (const id of new Set(this.waiting(sessionId).flatMap((mail) => mail.delivery?.id ?? []))) {
      if (await arrived(id)) this.forget(this.waiting(sessionId).filter((mail) => mail.delivery?.id === id));
    }
    const id = newId();
    if (!this.waiting(sessionId).length) return send([], id);
    const claimed = this.store.transaction(() =>
      this.waiting(sessionId).map((mail) => this.save({ ...mail, delivery: { id, by: thisProcess() } })),
    );
    try {
      await send(claimed, id);
    } catch (error) {
      for (const mail of claimed) this.save({ ...mail, delivery: { id } });
      throw error;
    }
    this.forget(claimed);
  }

  private save(mail: StoredMail): StoredMail {
    this.mail.put(mail.id, mail.sessionId, mail);
    return mail;
  }

  private forget(delivered: StoredMail[]): void {
    this.store.transaction(() => {
      for (const mail of delivered) this.mail.delete(mail.id);
    });
  }
}

const newId = (): string => randomBytes(6).toString("hex");
