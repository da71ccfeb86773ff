import { coreSettings } from "../config/schema.ts";
import type { Dispatcher } from "../dispatcher.ts";
import type { ModelError, OpenWork, Outcome, TurnEnd } from "../events.ts";
import type { Attachment, Host } from "../host.ts";
import type { Project } from "../project.ts";
import { perSession, type Session } from "../session.ts";
import { log } from "../system/log.ts";
import { messageOf } from "../util/text.ts";
import { Courier } from "./courier.ts";
import { Endings } from "./endings.ts";
import { Lane } from "./lane.ts";
import { endsWithQuestion } from "./question.ts";
import { verdict } from "./verdict.ts";

/** A child whose model spoke this lately may be about to end. */
const JUST_SPOKE_MS = 500;

/** The one place that starts a turn for Belay. Open work and mail queue here, and the user always goes first. */
export class Gate {
  private readonly lane = perSession(() => new Lane());
  private readonly courier: Courier;
  private readonly endings: Endings;

  constructor(
    private readonly project: Project,
    private readonly host: Host,
    private readonly dispatcher: Dispatcher,
  ) {
    this.courier = new Courier(project, host);
    this.endings = new Endings(this.lane, project, host, dispatcher, (parent) => this.review(parent));
  }

  /** Whether the session is working, or will again without the user. */
  isActive(session: Session): boolean {
    return this.lane(session).phase !== "idle";
  }

  /** Whether the session was aborted, stopped or refused, and must start nothing until the user acts. */
  isHalted(session: Session): boolean {
    return this.lane(session).halted;
  }

  /** How Belay ended the session's work, if it did. */
  interruption(session: Session): Outcome | undefined {
    return this.lane(session).interruption;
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
    lane.starting++;
    lane.supervised = true;
    lane.unanswered = "turn";
    lane.enter("busy");
    const outcome = this.settled(child);
    this.host.prompt(child, text, files).catch((error) => {
      lane.takeStart();
      return this.turnEnded(child, { kind: "failed", error: messageOf(error) });
    });
    return outcome;
  }

  /** A prompt starts a turn. Gives a function that takes the waiting mail, for just before the prompt is stored. */
  prompted(session: Session): () => Promise<string[]> {
    const lane = this.lane(session);
    const { phase } = lane;
    const starting = lane.takeStart();
    if (!starting) lane.renew();
    if (lane.isCutOff) return async () => [];
    lane.enter("busy");
    this.project.inbox.readHere(session.id);
    // In a running turn, a host may keep the prompt queued for any length of time.
    if (phase === "busy" && !starting) return async () => [];
    this.courier.doubt(session);
    return () => this.courier.collect(session, () => this.review(session));
  }

  /** A guard turned a prompt down, so no request will follow it. */
  promptRefused(session: Session): void {
    const lane = this.lane(session);
    if (lane.takeStart()) lane.unanswered = undefined;
  }

  /** A tool's result, which holds `proof`, takes the place of this mail. The mail is kept until the result is stored. */
  hand(session: Session, mailId: string, proof: string): void {
    this.courier.hand(session, proof, mailId);
  }

  /** A summary is about to replace the history that shows which mail has arrived. */
  compacting(session: Session): Promise<void> {
    return this.courier.reconcile(session);
  }

  /** The host is about to make a request, whoever started the turn, and waits until this resolves. */
  async working(session: Session): Promise<void> {
    const lane = this.lane(session);
    // The end came before the host had started the turn.
    if (lane.isCutOff) return this.endings.abortTurn(session);
    this.courier.confirm(session);
    lane.unanswered = undefined;
    lane.refusal &&= "seen";
    if (lane.phase !== "busy" && lane.phase !== "switching") lane.enter("busy");
    session.silence.excuse();
    await this.dispatcher.emit("beforeRequest", { session, signal: lane.decision.signal });
    // A request that waited for its slot must not slip out ahead of the abort that ended the wait.
    if (lane.interruption && this.isActive(session)) return this.endings.abortTurn(session);
    if (lane.phase === "busy") session.silence.requested();
  }

  /** The user turned down a permission or dismissed a question. */
  refused(session: Session): void {
    this.lane(session).refusal = "fresh";
  }

  /** A tool is about to return, so the model will take another step and can be handed its mail. */
  async stepping(session: Session): Promise<void> {
    const lane = this.lane(session);
    if (lane.refusal === "seen") lane.refusal = undefined;
    // A tool also returns when it is aborted, and mail would then start the session again.
    if (lane.interruption || (lane.halted && lane.phase !== "busy")) return;
    await this.send(session, []).catch((error) => log("Cannot deliver mail", error));
  }

  /** Resolves once Belay has continued the session or let it rest, or the user has stepped in. */
  async turnEnded(session: Session, end: TurnEnd): Promise<void> {
    const lane = this.lane(session);
    // No request has followed Belay's message, so this is about the turn before it.
    if (end.kind === "finished" && lane.unanswered === "turn" && !lane.halted) return;
    this.courier.doubt(session);
    if (lane.phase === "idle" || lane.phase === "switching") return;
    session.silence.excuse();
    if (lane.interruption) return this.endings.abandon(session, lane.interruption);
    // Hosts report a turn that a refusal cut short as aborted or failed.
    if (lane.phase === "busy" && (end.kind === "finished" || lane.refusal === "fresh")) {
      lane.ending = { kind: lane.refusal ? "refused" : "finished", reply: end.kind === "finished" ? end.reply : "" };
      lane.halted ||= lane.refusal !== undefined;
      lane.refusal = undefined;
      const decided = new Promise<void>((resolve) => lane.onDecided.push(resolve));
      void this.decide(session);
      await decided;
    } else if (end.kind === "aborted") {
      await this.endings.abandon(session, { status: "aborted", reason: "Interrupted.", reply: "" });
    } else if (end.kind === "failed") {
      await (end.cause ? this.endings.recover(session, end.cause, true) : this.endings.fail(session, end.error));
    }
  }

  /** Offers a failed or stalled request to the hooks, and says whether one moved the turn to another model. */
  recover(session: Session, error: ModelError): Promise<boolean> {
    return this.endings.recover(session, error, false);
  }

  /** Ends the work of a session and of all beneath it now. Nothing more runs there until the next prompt. */
  interrupt(session: Session, reason: string, status: Outcome["status"] = "aborted"): Promise<void> {
    return this.endings.interrupt(session, reason, status);
  }

  /** Ends every kind of continuation in the session and beneath it, until the next prompt. */
  async stop(session: Session): Promise<void> {
    const lane = this.lane(session);
    lane.halted = true;
    await this.dispatcher.emit("stop", { session });
    if (lane.phase === "deciding" || lane.phase === "waiting") await this.endings.settleStopped(session);
    await Promise.all([...session.children].map((child) => this.stop(child)));
  }

  /** Looks again at a session that is not working: its mail or its children may have changed. */
  review(session: Session): void {
    const lane = this.lane(session);
    // A child at rest works again only when it is prompted, so that it never runs outside its limits.
    const mayWake = lane.phase === "idle" && this.host.can.wake && !session.parent;
    if (lane.phase !== "waiting" && !mayWake) return;
    const mail = this.courier.waking(session);
    if (mayWake && (!mail.length || this.project.inbox.isReadElsewhere(session.id))) return;
    if (mail.some(({ wake }) => wake === "requested")) lane.renew();
    if (lane.interruption) return;
    if (lane.phase === "waiting" || (mail.length && !lane.halted)) void this.decide(session);
  }

  private async decide(session: Session): Promise<void> {
    const lane = this.lane(session);
    lane.enter("deciding");
    const { signal } = lane.decision;
    const { kind, reply } = lane.ending;
    try {
      if (lane.halted && kind !== "refused") return await this.endings.settleStopped(session);
      const mail = lane.halted ? 0 : this.courier.waking(session).length;
      if (mail && !(this.hasChildAboutToEnd(session) && lane.gathers(mail, () => this.review(session))))
        return await this.resume(session, []);
      if (!lane.halted && this.isHeld(session)) {
        lane.enter("waiting");
        return void (await this.dispatcher.emit("waiting", { session }));
      }

      const asked = endsWithQuestion(reply);
      const work = await this.dispatcher.emit("idle", { session, reply, asked, signal });
      if (!work.length && !asked && !lane.halted && !signal.aborted)
        work.push(...(await this.dispatcher.emit("finishing", { session, signal })));
      const resumable = lane.halted ? [] : work.filter((item) => item.resume);
      const tree = resumable.length ? await (session.tree ?? this.project.tree).workFingerprint() : "";
      if (signal.aborted) return;
      // An earlier turn's call may have started a child while the checks ran.
      if (!lane.halted && this.isHeld(session)) return await this.decide(session);

      const standing = { finished: work.flatMap((item) => item.finished ?? []), tree, lastToolAt: session.lastToolAt };
      const limits = this.project.config.read(coreSettings).continuation;
      const limit = resumable.length ? lane.rounds.refuse(standing, limits) : undefined;
      if (resumable.length && !limit) return await this.resume(session, resumable);
      if (!lane.halted && this.courier.waking(session).length) return await this.resume(session, []);
      await this.endings.settle(session, {
        ...verdict(work, lane.ending, asked, limit),
        reply,
        open: work.map((item) => item.open),
      });
    } catch (error) {
      log("Cannot continue the session", error);
      const reason = `Belay could not continue: ${messageOf(error)}`;
      // A message that the host did not acknowledge may have started a turn all the same.
      await (lane.phase === "busy"
        ? this.interrupt(session, reason, "failed")
        : this.endings.fail(session, reason, reply));
    }
  }

  /** Whether a child of the session is working or waiting to. */
  isHeld(session: Session): boolean {
    return this.lane(session).holds > 0 || [...session.children].some((child) => this.isActive(child));
  }

  private hasChildAboutToEnd({ children }: Session): boolean {
    return [...children].some((child) => this.isActive(child) && Date.now() - child.silence.spokeAt < JUST_SPOKE_MS);
  }

  private async resume(session: Session, work: OpenWork[]): Promise<void> {
    const lane = this.lane(session);
    const { signal } = lane.decision;
    // Busy before the host answers, as its next events may come first.
    const sent = await this.send(session, work, () => {
      lane.phase = "busy";
      lane.unanswered = "turn";
      lane.gathering = { mail: 0, over: true };
    });
    if (sent) for (const resolve of lane.onDecided.splice(0)) resolve();
    else if (!signal.aborted) await this.decide(session);
  }

  private async send(session: Session, work: OpenWork[], onSend?: () => void): Promise<boolean> {
    const lane = this.lane(session);
    let left = false;
    try {
      return await this.courier.send(session, work, lane.decision.signal, () => {
        left = true;
        lane.sending++;
        onSend?.();
      });
    } finally {
      if (left) {
        lane.sending--;
        // A request that was made meanwhile may have been the user's, ahead of this message.
        lane.unanswered ??= "mail";
      }
    }
  }
}
