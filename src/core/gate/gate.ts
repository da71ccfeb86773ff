import { coreSettings } from "../config/schema.ts";
import { type Dispatcher, withinLimit } from "../dispatcher.ts";
import type { ModelError, OpenWork, Outcome, TurnEnd } from "../events.ts";
import type { Attachment, Host } from "../host.ts";
import type { Project } from "../project.ts";
import { type ModelRef, perSession, type Session } from "../session.ts";
import { log } from "../system/log.ts";
import { messageOf } from "../text.ts";
import { Courier } from "./courier.ts";
import { Lane } from "./lane.ts";
import { endsWithQuestion } from "./question.ts";
import { verdict } from "./verdict.ts";

const ABORT_LIMIT_MS = 5000;
/** A result waits this long for that of a sibling whose model has just spoken, so that they share a turn. */
const GATHER_MS = 100;
const JUST_SPOKE_MS = 500;

/** The one place that starts a turn for Belay. Open work and mail queue here, and the user always goes first. */
export class Gate {
  private readonly lane = perSession(() => new Lane());
  private readonly courier: Courier;

  constructor(
    private readonly project: Project,
    private readonly host: Host,
    private readonly dispatcher: Dispatcher,
  ) {
    this.courier = new Courier(project, host);
  }

  /** Whether the session is working, or will again without the user. */
  isActive(session: Session): boolean {
    return this.lane(session).phase !== "idle";
  }

  /** Whether the session was aborted, stopped or refused, and must start nothing until the user acts. */
  isHalted(session: Session): boolean {
    return this.lane(session).halted;
  }

  /** Resolves the next time that the session comes to rest. */
  settled(session: Session): Promise<Outcome> {
    return new Promise((resolve) => this.lane(session).onSettled.push(resolve));
  }

  /** Keeps the session from settling or resuming its open work until the returned function is called, once. */
  hold(session: Session): () => void {
    this.lane(session).holds++;
    return () => {
      this.lane(session).holds--;
      this.review(session);
    };
  }

  /** Gives a child its prompt, and resolves when it comes to rest. */
  start(child: Session, text: string, files: Attachment[] = []): Promise<Outcome> {
    const lane = this.lane(child);
    lane.renew();
    lane.starting = true;
    lane.enter("busy");
    const outcome = this.settled(child);
    this.host.prompt(child, text, files).catch((error) => {
      lane.starting = false;
      return this.turnEnded(child, { kind: "failed", error: messageOf(error) });
    });
    return outcome;
  }

  /** A prompt starts a turn. Gives the text of the mail that waited for it. */
  async prompted(session: Session): Promise<string[]> {
    const lane = this.lane(session);
    if (!lane.starting) lane.renew();
    lane.starting = false;
    if (lane.interruption) return [];
    lane.enter("busy");
    return this.courier.collect(session);
  }

  /** The host is about to make a request, whoever started the turn, and waits until this resolves. */
  async working(session: Session): Promise<void> {
    const lane = this.lane(session);
    // The abort came before the host had started the turn.
    if (lane.interruption) return this.abortTurn(session);
    lane.refusal &&= "seen";
    if (lane.phase !== "busy" && lane.phase !== "switching") lane.enter("busy");
    session.silence.excuse();
    await this.dispatcher.emit("beforeRequest", { session, signal: lane.decision.signal });
    if (lane.phase === "busy") session.silence.requested();
  }

  /** The user turned down a permission or dismissed a question. */
  refused(session: Session): void {
    this.lane(session).refusal = "fresh";
  }

  /** A tool is about to return, so the model will take another step and can be handed its mail. */
  async stepping(session: Session): Promise<void> {
    if (this.lane(session).refusal === "seen") this.lane(session).refusal = undefined;
    await this.courier.send(session, []).catch((error) => log("Cannot deliver mail", error));
  }

  /** Resolves once Belay has continued the session or let it rest, or the user has stepped in. */
  async turnEnded(session: Session, end: TurnEnd): Promise<void> {
    const lane = this.lane(session);
    if (lane.phase === "idle" || lane.phase === "switching") return;
    session.silence.excuse();
    if (lane.interruption) return this.abandon(session, lane.interruption);
    // Hosts report a turn that a refusal cut short as aborted or failed.
    if (lane.phase === "busy" && (end.kind === "finished" || lane.refusal === "fresh")) {
      lane.ending = { kind: lane.refusal ? "refused" : "finished", reply: end.kind === "finished" ? end.reply : "" };
      lane.halted ||= lane.refusal !== undefined;
      lane.refusal = undefined;
      const decided = new Promise<void>((resolve) => lane.onDecided.push(resolve));
      void this.decide(session);
      await decided;
    } else if (end.kind === "aborted") {
      await this.abandon(session, { status: "aborted", reason: "Interrupted.", reply: "" });
    } else if (end.kind === "failed") {
      await (end.cause ? this.recover(session, end.cause, true) : this.fail(session, end.error));
    }
  }

  /** Moves the turn to another model if a hook names one. If none does, a `final` error ends it; any other gives false. */
  async recover(session: Session, error: ModelError, final = false): Promise<boolean> {
    const lane = this.lane(session);
    if (lane.phase !== "busy") return true;
    if (final) lane.enter("switching");
    const { signal } = lane.decision;
    const canSwitch = this.host.canRetry?.(session) ?? false;
    const [decision] = canSwitch ? await this.dispatcher.emit("modelError", { session, error, final }) : [];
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
    await this.host.retry?.(session).catch((error) => this.fail(session, messageOf(error)));
  }

  /** Ends the work of a session and of all beneath it now. Nothing more runs there until the next prompt. */
  async interrupt(session: Session, reason: string, status: Outcome["status"] = "aborted"): Promise<void> {
    const lane = this.lane(session);
    if (lane.phase === "idle") return this.interruptChildren(session, reason);
    const outcome = lane.interruption ?? { status, reason, reply: "" };
    lane.interruption = outcome;
    lane.halted = true;
    lane.decision.abort();
    await this.abortTurn(session);
    if (lane.interruption === outcome && this.isActive(session)) await this.abandon(session, outcome);
  }

  /** Ends every kind of continuation in the session and beneath it, until the next prompt. */
  async stop(session: Session): Promise<void> {
    const lane = this.lane(session);
    lane.halted = true;
    await this.dispatcher.emit("stop", { session });
    if (lane.phase === "deciding" || lane.phase === "waiting") await this.settleStopped(session);
    await Promise.all([...session.children].map((child) => this.stop(child)));
  }

  /** Looks again at a session that is not working: its mail or its children may have changed. */
  review(session: Session): void {
    const lane = this.lane(session);
    if (lane.phase !== "waiting" && !(lane.phase === "idle" && this.host.can.wake)) return;
    const mail = this.courier.waking(session);
    if (mail.some(({ wake }) => wake === "requested")) {
      lane.renew();
    }
    if (lane.interruption) return;
    if (lane.phase === "waiting" || (mail.length && !lane.halted)) void this.decide(session);
  }

  private async decide(session: Session): Promise<void> {
    const lane = this.lane(session);
    lane.enter("deciding");
    const { signal } = lane.decision;
    const { kind, reply } = lane.ending;
    try {
      if (lane.halted && kind !== "refused") return await this.settleStopped(session);
      const mail = lane.halted ? 0 : this.courier.waking(session).length;
      if (mail && !this.gathers(session, mail)) return await this.resume(session, []);
      if (!lane.halted && this.isHeld(session)) {
        lane.enter("waiting");
        return void (await this.dispatcher.emit("waiting", { session }));
      }

      const asked = endsWithQuestion(reply);
      const work = await this.dispatcher.emit("idle", { session, reply, asked, signal });
      const resumable = lane.halted ? [] : work.filter((item) => item.resume);
      const tree = resumable.length ? await this.project.tree.workFingerprint() : "";
      if (signal.aborted) return;

      const signs = [tree, ...work.flatMap((item) => item.finished ?? [])];
      const limits = this.project.config.read(coreSettings).continuation;
      const limit = resumable.length ? lane.rounds.refuse(signs, limits) : undefined;
      if (resumable.length && !limit) return await this.resume(session, resumable);
      if (!lane.halted && this.courier.waking(session).length) return await this.resume(session, []);
      await this.settle(session, {
        ...verdict(work, lane.ending, asked, limit),
        reply,
        open: work.map((item) => item.open),
      });
    } catch (error) {
      log("Cannot continue the session", error);
      await this.fail(session, `Belay could not continue: ${messageOf(error)}`, reply);
    }
  }

  /** Whether a child of the session is working or waiting to. */
  isHeld(session: Session): boolean {
    return this.lane(session).holds > 0 || [...session.children].some((child) => this.isActive(child));
  }

  private gathers(session: Session, mail: number): boolean {
    const lane = this.lane(session);
    const isAboutToEnd = (child: Session): boolean =>
      this.isActive(child) && Date.now() - child.silence.heardAt < JUST_SPOKE_MS;
    if (![...session.children].some(isAboutToEnd)) return false;
    if (mail > lane.gathering.mail) {
      const gathering = { mail, over: false };
      lane.gathering = gathering;
      setTimeout(() => {
        gathering.over = true;
        if (lane.phase === "waiting") this.review(session);
      }, GATHER_MS).unref();
    }
    return !lane.gathering.over;
  }

  private async resume(session: Session, work: OpenWork[]): Promise<void> {
    const lane = this.lane(session);
    const { signal } = lane.decision;
    // Busy before the host answers, as its next events may come first.
    const sent = await this.courier.send(session, work, signal, () => {
      lane.phase = "busy";
      lane.gathering = { mail: 0, over: true };
    });
    if (sent) for (const resolve of lane.onDecided.splice(0)) resolve();
    else if (!signal.aborted) await this.decide(session);
  }

  private abortTurn(session: Session): Promise<void> {
    return withinLimit(this.host.abort(session), ABORT_LIMIT_MS).catch((error) => log("Cannot abort a turn", error));
  }

  private async interruptChildren(session: Session, reason: string): Promise<void> {
    await Promise.all([...session.children].map((child) => this.interrupt(child, reason)));
  }

  /** Settles a session whose turn was cut off, and ends what it had started. */
  private async abandon(session: Session, outcome: Outcome): Promise<void> {
    const lane = this.lane(session);
    lane.halted = true;
    lane.enter("idle");
    const { signal } = lane.decision;
    const waiters = lane.onSettled.splice(0);
    await this.dispatcher.emit("abort", { session, reason: outcome.reason });
    await this.interruptChildren(session, outcome.reason);
    if (!signal.aborted) await this.settle(session, outcome);
    for (const resolve of waiters) resolve(outcome);
  }

  private fail(session: Session, reason: string, reply = ""): Promise<void> {
    this.lane(session).halted = true;
    return this.settle(session, { status: "failed", reason, reply });
  }

  private settleStopped(session: Session): Promise<void> {
    const { reply } = this.lane(session).ending;
    return this.settle(session, { status: "aborted", reason: "Continuation was stopped.", reply });
  }

  private async settle(session: Session, outcome: Outcome): Promise<void> {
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
  }
}
