import { type Dispatcher, withinLimit } from "../dispatcher.ts";
import type { ModelError, Outcome } from "../events.ts";
import type { Host } from "../host.ts";
import type { Project } from "../project.ts";
import type { ModelRef, Session } from "../session.ts";
import { prune } from "../store/prune.ts";
import { log } from "../system/log.ts";
import { messageOf } from "../util/text.ts";
import type { Lane } from "./lane.ts";

const ABORT_LIMIT_MS = 5000;

/** The ways that a turn is cut off or a session comes to rest. */
export class Endings {
  constructor(
    private readonly lane: (session: Session) => Lane,
    private readonly project: Project,
    private readonly host: Host,
    private readonly dispatcher: Dispatcher,
    private readonly review: (parent: Session) => void,
  ) {}

  /** Moves the turn to another model if a hook names one. If none does, a `final` error ends it; any other gives false. */
  async recover(session: Session, error: ModelError, final: boolean): Promise<boolean> {
    const lane = this.lane(session);
    if (lane.phase !== "busy") return true;
    if (final) lane.enter("switching");
    const { signal } = lane.decision;
    const canSwitch = this.host.canRetry?.(session) ?? false;
    const [decision] = canSwitch ? await this.dispatcher.emit("modelError", { session, error, final }) : [];
    // A host that is still winding the failed turn down would swallow the next prompt.
    if (final && canSwitch && !decision?.model && !signal.aborted) await this.abortTurn(session);
    if (signal.aborted) return true;
    if (decision?.model) await this.retryOn(session, decision.model);
    else if (final) await this.fail(session, decision?.error ?? error.message);
    return final || decision?.model !== undefined;
  }

  private async retryOn(session: Session, model: ModelRef): Promise<void> {
    const lane = this.lane(session);
    lane.enter("switching");
    session.silence.excuse();
    const { signal } = lane.decision;
    await this.abortTurn(session);
    if (signal.aborted) return;
    session.model = model;
    lane.enter("busy");
    lane.unanswered = "turn";
    lane.sending++;
    await this.host.retry?.(session).catch((error) => this.fail(session, messageOf(error)));
    lane.sending--;
  }

  async interrupt(session: Session, reason: string, status: Outcome["status"]): Promise<void> {
    const lane = this.lane(session);
    if (lane.phase === "idle") return this.interruptChildren(session, reason);
    const outcome = lane.interruption ?? { status, reason, reply: "" };
    lane.interruption = outcome;
    lane.halted = true;
    lane.decision.abort();
    await this.abortTurn(session);
    if (lane.interruption === outcome && this.lane(session).phase !== "idle") await this.abandon(session, outcome);
  }

  abortTurn(session: Session): Promise<void> {
    return withinLimit(this.host.abort(session), ABORT_LIMIT_MS).catch((error) => log("Cannot abort a turn", error));
  }

  private async interruptChildren(session: Session, reason: string): Promise<void> {
    await Promise.all([...session.children].map((child) => this.interrupt(child, reason, "aborted")));
  }

  /** Settles a session whose turn was cut off, and ends what it had started. */
  async abandon(session: Session, outcome: Outcome): Promise<void> {
    const lane = this.lane(session);
    lane.halt(outcome);
    lane.enter("idle");
    const { signal } = lane.decision;
    const waiters = lane.onSettled.splice(0);
    await this.dispatcher.emit("abort", { session, reason: outcome.reason });
    await this.interruptChildren(session, outcome.reason);
    if (!signal.aborted) await this.settle(session, outcome);
    for (const resolve of waiters) resolve(outcome);
  }

  fail(session: Session, reason: string, reply = ""): Promise<void> {
    const outcome: Outcome = { status: "failed", reason, reply };
    this.lane(session).halt(outcome);
    return this.settle(session, outcome);
  }

  settleStopped(session: Session): Promise<void> {
    const { reply } = this.lane(session).ending;
    return this.settle(session, { status: "aborted", reason: "Continuation was stopped.", reply });
  }

  async settle(session: Session, outcome: Outcome): Promise<void> {
    const lane = this.lane(session);
    const waiters = lane.onSettled.splice(0);
    lane.enter("idle");
    await this.dispatcher.emit("settled", { session, outcome });
    this.project.journal.add(session, "settled", outcome);
    if (outcome.status === "unfinished" && !session.parent) {
      this.host.notify(session, `Belay stopped. ${outcome.reason}`).catch((error) => log("Cannot notify", error));
    }
    for (const resolve of waiters) resolve(outcome);
    if (session.parent) this.review(session.parent);
    else prune(this.project.store);
  }
}
