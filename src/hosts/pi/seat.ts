import { EventEmitter, once } from "node:events";
import type { Session } from "../../core/session.ts";
import type { Context, Model, Pi } from "./api.ts";

/** One of Pi's sessions, the user's or a child's, with the handles that act on it. */
export class Seat {
  /** Emits "message" when one is on its way to the model, and "rested" when Pi's run is over. */
  readonly events = new EventEmitter().setMaxListeners(0);
  /** The model's tool calls are running, so another request will follow. */
  calling = false;
  /** The last model that Belay gave Pi, as opposed to one that the user picked. */
  routed?: Model;

  constructor(
    readonly session: Session,
    readonly pi: Pi,
    readonly context: Context,
  ) {}

  /** Pi's model for the session's, if Pi can reach it. */
  get model(): Model | undefined {
    const { provider, id } = this.session.model ?? {};
    return this.context.modelRegistry.getAvailable().find((model) => model.provider === provider && model.id === id);
  }

  async useModel(): Promise<void> {
    const { model, session, context } = this;
    if (!model) return;
    session.window = model.contextWindow;
    this.routed = model;
    if (context.model?.provider !== model.provider || context.model.id !== model.id) await this.pi.setModel(model);
    if (session.model?.variant) this.pi.setThinkingLevel(session.model.variant.replace("none", "off"));
  }

  send(content: string): void {
    this.pi.sendMessage({ customType: "belay", content, display: false }, { triggerTurn: !this.calling });
    this.events.emit("message");
  }

  async abort(): Promise<void> {
    if (this.context.isIdle()) return;
    const rested = once(this.events, "rested");
    this.context.abort();
    await rested;
  }

  /** The latest note of this kind in the session's file. */
  note(kind: string): string | undefined {
    return this.context.sessionManager.getBranch().findLast(({ customType }) => customType === kind)?.data;
  }

  /** Waits for `work`, but no longer than Pi's run lasts, since an abort waits for every handler to return. */
  async unlessAborted(work: (over: AbortSignal) => Promise<unknown>): Promise<void> {
    const { signal } = this.context;
    const over = new AbortController();
    const aborted = signal && (signal.aborted || once(signal, "abort", { signal: over.signal }));
    await Promise.race([work(over.signal), ...(aborted ? [aborted] : [])]).finally(() => over.abort());
  }
}
