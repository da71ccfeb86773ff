import type { Belay } from "../../core/belay.ts";
import { withinLimit } from "../../core/dispatcher.ts";
import { Queue } from "../../core/util/queue.ts";
import { messageOf } from "../../core/util/text.ts";
import type { Notice } from "./notices.ts";

/** The longest that an ending process waits for its last notices. */
const PARTING_MS = 3000;
const MAX_QUEUED = 50;

/** Somewhere that notices go. */
export interface Target {
  name: string;
  /** Its errors are shown and logged, so they must hold no token or address. */
  send(notice: Notice, signal: AbortSignal): Promise<void>;
}

/** Sends notices in the background: in order for each target, and with no target waiting for another. */
export class Outbox {
  private readonly queues = new Map<Target, Queue>();
  private readonly closed = new AbortController();

  constructor(private readonly belay: Belay) {}

  /** Resolves when all is sent, or after a few seconds. */
  post(targets: Target[], notice: Notice): Promise<void> {
    for (const target of targets) {
      const report = (error: unknown): void => {
        if (this.closed.signal.aborted) return;
        this.belay.warn(`Cannot notify ${target.name}: ${messageOf(error)}.`, notice.session);
      };
      const queue = this.queues.get(target) ?? new Queue();
      this.queues.set(target, queue);
      if (queue.length >= MAX_QUEUED) report(`${MAX_QUEUED} notices are waiting already`);
      else void queue.add(() => target.send(notice, this.closed.signal).catch(report));
    }
    return this.drained();
  }

  async close(): Promise<void> {
    await this.drained();
    this.closed.abort();
  }

  private async drained(): Promise<void> {
    await withinLimit(Promise.all([...this.queues.values()].map(({ drained }) => drained)), PARTING_MS).catch(() => {});
  }
}
