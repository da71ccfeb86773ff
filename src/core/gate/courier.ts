import type { OpenWork } from "../events.ts";
import type { Host } from "../host.ts";
import type { Project } from "../project.ts";
import { perSession, type Session } from "../session.ts";
import { log } from "../system/log.ts";
import { Queue } from "../util/queue.ts";
import { newId, type StoredMail } from "./inbox.ts";
import { markOwn } from "./marking.ts";

/** How long a host may take to store a prompt. */
const STORE_LIMIT_MS = 30_000;

const idsOf = (mail: StoredMail[]): string[] => mail.map(({ id }) => id);

/** Carries mail and open work into a session, once the gate has said that it may go. */
export class Courier {
  /** Deliveries run one after another, so mail keeps its order. */
  private readonly queue = perSession(() => new Queue());
  /** The ids of mail that went into a tool's result, which the host may not have stored yet. */
  private readonly handed = perSession((): string[] => []);

  constructor(
    private readonly project: Project,
    private readonly host: Host,
  ) {}

  /** The waiting mail that may start a turn. */
  waking(session: Session): StoredMail[] {
    return this.project.inbox.waiting(session.id).filter(({ wake }) => wake !== "quiet");
  }

  /**
   * Takes the text of all waiting mail, for the caller to store with a prompt. Another turn may overtake that prompt,
   * so only the history shows that the mail arrived. If it does not in time, the mail waits again, and `onLost` is called.
   */
  async collect(session: Session, onLost: () => void): Promise<string[]> {
    const { inbox } = this.project;
    const proof = `(delivery ${newId()})`;
    const mail = (await this.lookAt(session, () => inbox.claim(session.id, { proof, inPrompt: true }))) ?? [];
    if (!mail.length) return [];
    const giveUp = (): void => {
      if (inbox.release(idsOf(mail))) onLost();
    };
    setTimeout(() => this.lookAt(session, giveUp), STORE_LIMIT_MS).unref();
    return [...mail.map(({ text }) => text), proof];
  }

  /** Claims mail that the caller puts into a tool's result, with `proof`. */
  hand(session: Session, proof: string, id: string): void {
    this.handed(session).push(...idsOf(this.project.inbox.claim(session.id, { proof }, id)));
  }

  /** The host has stored all that it was handed. */
  confirm(session: Session): void {
    this.project.inbox.withdraw(...this.handed(session).splice(0));
  }

  /** The turn is over, and only the history can tell whether the host stored what it was handed. */
  doubt(session: Session): void {
    this.project.inbox.release(this.handed(session).splice(0));
    void this.lookAt(session, () => {});
  }

  /** Settles the fate of all mail that is on its way, while the history can still tell. */
  async reconcile(session: Session): Promise<void> {
    await this.lookAt(session, () => this.confirm(session));
  }

  /** Sends the open work and all waiting mail as one message, if there is any and `signal` has not aborted. */
  async send(session: Session, work: OpenWork[], signal: AbortSignal, onSend: () => void): Promise<boolean> {
    const { inbox, journal } = this.project;
    let sent = false;
    await this.inTurn(session, async () => {
      if (signal.aborted) return;
      const proof = newId();
      const mail = inbox.claim(session.id, { proof });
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

  /** Takes a step on the inbox that no turn should fail for. */
  private lookAt<T>(session: Session, step: () => T): Promise<T | undefined> {
    return this.inTurn(session, async () => step()).catch((error) => void log("Cannot read the inbox", error));
  }

  private inTurn<T>(session: Session, deliver: () => Promise<T>): Promise<T> {
    return this.queue(session).add(async () => {
      await this.dropArrived(session);
      return deliver();
    });
  }

  /** Forgets the mail in doubt that the history shows. */
  private async dropArrived({ id }: Session): Promise<void> {
    const { inbox } = this.project;
    const checked = new Set<string>();
    // More may come into doubt while the host is fetching the history.
    for (;;) {
      const doubtful = inbox.inDoubt(id).filter((mail) => !checked.has(mail.id));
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
