import type { OpenWork } from "../events.ts";
import type { Host } from "../host.ts";
import type { Project } from "../project.ts";
import { perSession, type Session } from "../session.ts";
import { log } from "../system/log.ts";
import type { StoredMail } from "./inbox.ts";
import { markOwn } from "./marking.ts";

/** Carries mail and open work into a session, once the gate has said that it may go. */
export class Courier {
  /** Deliveries run one after another, so mail keeps its order. */
  private readonly queue = perSession(() => ({ last: Promise.resolve() }));

  constructor(
    private readonly project: Project,
    private readonly host: Host,
  ) {}

  /** The waiting mail that may start a turn. */
  waking(session: Session): StoredMail[] {
    try {
      return this.project.inbox.waiting(session.id).filter(({ wake }) => wake !== "quiet");
    } catch (error) {
      log("Cannot read the inbox", error);
      return [];
    }
  }

  /**
   * Takes the text of all waiting mail, for the caller to store with a prompt.
   * A caller that can tell when the prompt is `stored` keeps the mail safe from a crash until then.
   */
  collect(session: Session, stored?: Promise<unknown>): Promise<string[]> {
    return new Promise((resolve) => {
      let texts: string[] = [];
      this.withMail(session, async (mail, deliveryId) => {
        texts = mail.map(({ text }) => text);
        if (!stored || !texts.length) return;
        resolve([...texts, `(delivery ${deliveryId})`]);
        await stored;
      })
        .catch((error) => log("Cannot read the inbox", error))
        .then(() => resolve(texts));
    });
  }

  /** Sends the open work and all waiting mail as one message, if there is any. */
  async send(session: Session, work: OpenWork[], signal?: AbortSignal, onSend?: () => void): Promise<boolean> {
    let sent = false;
    await this.withMail(session, async (mail, deliveryId) => {
      signal?.throwIfAborted();
      const text = [...mail.map((item) => item.text), ...work.map((item) => item.resume)].join("\n\n");
      if (!text) return;
      const reasons = [...mail.map((item) => item.source), ...work.map((item) => item.open)];
      this.project.journal.add(session, "continued", { reasons, characters: text.length });
      onSend?.();
      await this.host.send(session, markOwn(text, mail.length ? deliveryId : undefined));
      sent = true;
    }).catch((error) => {
      if (!signal?.aborted) throw error;
    });
    return sent;
  }

  private withMail(session: Session, use: (mail: StoredMail[], deliveryId: string) => Promise<void>): Promise<void> {
    const queue = this.queue(session);
    const arrived = async (id: string): Promise<boolean> =>
      (await this.host.transcript(session.id)).some(({ text }) => text.includes(id));
    const delivery = queue.last.then(() => this.project.inbox.deliver(session.id, arrived, use));
    queue.last = delivery.catch(() => {});
    return delivery;
  }
}
