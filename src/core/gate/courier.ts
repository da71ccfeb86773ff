import type { OpenWork } from "../events.ts";
import type { Host } from "../host.ts";
import type { Project } from "../project.ts";
import { perSession, type Session } from "../session.ts";
import { log } from "../system/log.ts";
import { newId, type StoredMail } from "./inbox.ts";
import { markOwn } from "./marking.ts";

const idsOf = (mail: StoredMail[]): string[] => mail.map(({ id }) => id);

/** Carries mail and open work into a session, once the gate has said that it may go. */
export class Courier {
  /** Deliveries run one after another, so mail keeps its order. */
  private readonly queue = perSession(() => ({ last: Promise.resolve() }));
  /** The ids of mail that went into a prompt or a tool's result, which the host may not have stored yet. */
  private readonly handed = perSession((): string[] => []);

  constructor(
    private readonly project: Project,
    private readonly host: Host,
  ) {}

  /** The waiting mail that may start a turn. */
  waking(session: Session): StoredMail[] {
    return this.project.inbox.waiting(session.id).filter(({ wake }) => wake !== "quiet");
  }

  /** Takes the text of all waiting mail, for the caller to store with a prompt. */
  async collect(session: Session, onMail: () => void): Promise<string[]> {
    const texts: string[] = [];
    await this.inTurn(session, async () => {
      const proof = `(delivery ${newId()})`;
      const mail = this.hand(session, proof);
      if (!mail.length) return;
      onMail();
      texts.push(...mail.map(({ text }) => text), proof);
    }).catch((error) => log("Cannot read the inbox", error));
    return texts;
  }

  /** Claims mail that the caller puts into the session's history, with `proof`, before the next request. */
  hand(session: Session, proof: string, id?: string): StoredMail[] {
    const mail = this.project.inbox.claim(session.id, proof, id);
    this.handed(session).push(...idsOf(mail));
    return mail;
  }

  /** The host has stored all that it was handed. */
  confirm(session: Session): void {
    this.project.inbox.withdraw(...this.handed(session).splice(0));
  }

  /** The turn is over, and only the history can tell whether the host stored what it was handed. */
  doubt(session: Session): void {
    this.project.inbox.release(this.handed(session).splice(0));
  }

  /** Settles the fate of all mail that is on its way, while the history can still tell. */
  async reconcile(session: Session): Promise<void> {
    await this.inTurn(session, async () => this.confirm(session)).catch((error) => log("Cannot read the inbox", error));
  }

  /** Sends the open work and all waiting mail as one message, if there is any and `signal` has not aborted. */
  async send(session: Session, work: OpenWork[], signal: AbortSignal, onSend: () => void): Promise<boolean> {
    const { inbox, journal } = this.project;
    let sent = false;
    await this.inTurn(session, async () => {
      if (signal.aborted) return;
      const proof = newId();
      const mail = inbox.claim(session.id, proof);
      const text = [...mail.map((item) => item.text), ...work.map((item) => item.resume)].join("\n\n");
      if (!text) return;
      const reasons = [...mail.map((item) => item.source), ...work.map((item) => item.open)];
      journal.add(session, "continued", { reasons, characters: text.length });
      onSend();
      try {
        await this.host.send(session, markOwn(text, mail.length ? proof : undefined));
      } catch (error) {
        inbox.release(idsOf(mail));
        throw error;
      }
      inbox.withdraw(...idsOf(mail));
      sent = true;
    }).catch((error) => {
      if (!signal.aborted) throw error;
    });
    return sent;
  }

  private inTurn(session: Session, deliver: () => Promise<void>): Promise<void> {
    const queue = this.queue(session);
    const delivery = queue.last.then(() => this.dropArrived(session)).then(deliver);
    queue.last = delivery.catch(() => {});
    return delivery;
  }

  /** Forgets the mail of earlier deliveries that were cut short, but reached the session after all. */
  private async dropArrived({ id }: Session): Promise<void> {
    const { inbox } = this.project;
    const checked = new Set<string>();
    // More may come into doubt while the host is fetching the history.
    for (;;) {
      const doubtful = inbox.waiting(id).filter((mail) => mail.delivery && !checked.has(mail.id));
      if (!doubtful.length) return;
      const messages = await this.host.transcript(id);
      const history = messages.flatMap(({ text, calls = [] }) => [text, ...calls.map(({ output }) => output)]);
      const arrived = ({ delivery }: StoredMail): boolean =>
        history.some((text) => delivery && text.includes(delivery.proof));
      inbox.withdraw(...idsOf(doubtful.filter(arrived)));
      for (const mail of doubtful) checked.add(mail.id);
    }
  }
}
