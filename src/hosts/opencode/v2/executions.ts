import { EventEmitter, once } from "node:events";
import type { Plugin } from "@opencode/plugin";
import { markOwn } from "../../../core/gate/marking.ts";
import type { Session } from "../../../core/session.ts";

/** The host's turns that are under way, and what must wait for their end. */
export class Executions {
  /** Each session that is in a turn, with its waiting notices. */
  private readonly running = new Map<Session, string[]>();
  /** Emits a session's id once the end of its turn has been reported. */
  private readonly ends = new EventEmitter();

  constructor(private readonly context: Plugin.Context) {}

  started(session: Session): void {
    if (!this.running.has(session)) this.running.set(session, []);
  }

  async ended(session: Session): Promise<void> {
    const notices = this.running.get(session);
    this.running.delete(session);
    this.ends.emit(session.id);
    if (notices?.length) await this.notify(session, notices.join("\n"));
  }

  async interrupt(session: Session): Promise<void> {
    const { interrupted } = await this.context.session.interrupt({ sessionID: session.id });
    // Events lag, and a late one must not pass for the end of the next turn.
    if (interrupted && this.running.has(session)) await once(this.ends, session.id);
  }

  /** A server plugin has no toast. The TUI shows a message's description, but within a turn one would cost a request. */
  async notify(session: Session, description: string): Promise<void> {
    const waiting = this.running.get(session);
    if (waiting) return void waiting.push(description);
    const text = markOwn("The user was shown a notice.");
    await this.context.session.synthetic({ sessionID: session.id, text, description, resume: false });
  }
}
