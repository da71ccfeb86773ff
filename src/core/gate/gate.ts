import { coreSettings } from "../config/schema.ts";
import type { Dispatcher } from "../dispatcher.ts";
import type { OpenWork, Outcome, TurnEnd } from "../events.ts";
import type { Host } from "../host.ts";
import type { Project } from "../project.ts";
import { perSession, type Session } from "../session.ts";
import { log } from "../system/log.ts";
import { clip, messageOf } from "../text.ts";
import type { StoredMail } from "./inbox.ts";
import { markOwn } from "./marking.ts";
import { endsWithQuestion } from "./question.ts";
import { Rounds } from "./rounds.ts";

/** `deciding` lasts from the end of a turn until Belay continues or settles; `waiting` is a pause in it for children. */
type Phase = "idle" | "busy" | "deciding" | "waiting";
type Ending = { kind: "finished" | "refused"; reply: string };

class Lane {
  phase: Phase = "idle";
  rounds = new Rounds();
  /** Set by an abort, a refusal or a stop: nothing starts a turn until the user does. */
  halted = false;
  /** A refused permission or question stands until the model has `seen` it and then used another tool. */
  refusal?: "fresh" | "seen";
  holds = 0;
  ending: Ending = { kind: "finished", reply: "" };
  /** Aborts the decision in progress. */
  decision = new AbortController();
  /** Deliveries run one after another, so mail keeps its order. */
  deliveries: Promise<unknown> = Promise.resolve();
  onDecided: (() => void)[] = [];
  onSettled: ((outcome: Outcome) => void)[] = [];

  enter(phase: Phase): void {
    this.decision.abort();
    this.decision = new AbortController();
    this.phase = phase;
    if (phase === "idle" || phase === "busy") for (const resolve of this.onDecided.splice(0)) resolve();
  }
}

/** The one place that starts a turn for Belay. Open work and mail queue here, and the user always goes first. */
export class Gate {
  private readonly lane = perSession(() => new Lane());

  constructor(
    private readonly project: Project,
    private readonly host: Host,
    private readonly dispatcher: Dispatcher,
  ) {}

  /** Whether the session is working, or will again without the user. */
  isActive(session: Session): boolean {
    return this.lane(session).phase !== "idle";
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

  /** A prompt starts a turn. Gives the text of the mail that waited for it. */
  async prompted(session: Session): Promise<string[]> {
    const lane = this.lane(session);
    Object.assign(lane, { halted: false, refusal: undefined, rounds: new Rounds() }).enter("busy");
    const texts: string[] = [];
    await this.withMail(session, async (mail) => {
      texts.push(...mail.map(({ text }) => text));
    }).catch((error) => log("Cannot read the inbox", error));
    return texts;
  }

  /** The host is making a request, whoever started the turn. */
  working(session: Session): void {
    const lane = this.lane(session);
    lane.refusal &&= "seen";
    if (lane.phase !== "busy") lane.enter("busy");
  }

  /** The user turned down a permission or dismissed a question. */
  refused(session: Session): void {
    this.lane(session).refusal = "fresh";
  }

  /** A tool is about to return, so the model will take another step and can be handed its mail. */
  async stepping(session: Session): Promise<void> {
    if (this.lane(session).refusal === "seen") this.lane(session).refusal = undefined;
    await this.send(session, []).catch((error) => log("Cannot deliver mail", error));
  }

  /** Resolves once Belay has continued the session or let it rest, or the user has stepped in. */
  async turnEnded(session: Session, end: TurnEnd): Promise<void> {
    const lane = this.lane(session);
    if (lane.phase === "idle") return;
    // Hosts report a turn that a refusal cut short as aborted or failed.
    if (lane.phase === "busy" && (end.kind === "finished" || lane.refusal === "fresh")) {
      lane.ending = { kind: lane.refusal ? "refused" : "finished", reply: end.kind === "finished" ? end.reply : "" };
      lane.halted ||= lane.refusal !== undefined;
      lane.refusal = undefined;
      const decided = new Promise<void>((resolve) => lane.onDecided.push(resolve));
      void this.decide(session);
      await decided;
    } else if (end.kind === "aborted") {
      lane.halted = true;
      const settling = this.settle(session, { status: "aborted", reason: "Interrupted.", reply: "" });
      await Promise.all([settling, this.dispatcher.emit("abort", { session })]);
    } else if (end.kind === "failed") {
      await this.settle(session, { status: "failed", reason: end.error, reply: "" });
    }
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
    if (lane.phase !== "waiting" && lane.phase !== "idle") return;
    const mail = this.wakingMail(session);
    if (mail.some(({ wake }) => wake === "requested")) {
      Object.assign(lane, { halted: false, rounds: new Rounds(), ending: { kind: "finished", reply: "" } });
    }
    if (lane.phase === "waiting" || (mail.length && !lane.halted)) void this.decide(session);
  }

  private async decide(session: Session): Promise<void> {
    const lane = this.lane(session);
    lane.enter("deciding");
    const { signal } = lane.decision;
    const { kind, reply } = lane.ending;
    try {
      if (lane.halted && kind !== "refused") return await this.settleStopped(session);
      if (!lane.halted && this.wakingMail(session).length) return await this.resume(session, []);
      if (!lane.halted && this.isHeld(session)) return lane.enter("waiting");

      const asked = endsWithQuestion(reply);
      const work = await this.dispatcher.emit("idle", { session, reply, asked, signal });
      const resumable = lane.halted ? [] : work.filter((item) => item.resume);
      const tree = resumable.length ? await this.project.tree.workFingerprint() : "";
      if (signal.aborted) return;

      const signs = [tree, ...work.flatMap((item) => item.finished ?? [])];
      const limits = this.project.config.read(coreSettings).continuation;
      const limit = resumable.length ? lane.rounds.refuse(signs, limits) : undefined;
      if (resumable.length && !limit) return await this.resume(session, resumable);
      if (!lane.halted && this.wakingMail(session).length) return await this.resume(session, []);
      await this.settle(session, {
        ...verdict(work, lane.ending, asked, limit),
        reply,
        open: work.map((item) => item.open),
      });
    } catch (error) {
      log("Cannot continue the session", error);
      lane.halted = true;
      await this.settle(session, { status: "failed", reason: `Belay could not continue: ${messageOf(error)}`, reply });
    }
  }

  private isHeld(session: Session): boolean {
    return this.lane(session).holds > 0 || [...session.children].some((child) => this.isActive(child));
  }

  private wakingMail(session: Session): StoredMail[] {
    try {
      return this.project.inbox.waiting(session.id).filter(({ wake }) => wake !== "quiet");
    } catch (error) {
      log("Cannot read the inbox", error);
      return [];
    }
  }

  private async resume(session: Session, work: OpenWork[]): Promise<void> {
    const lane = this.lane(session);
    const { signal } = lane.decision;
    // Busy before the host answers, as its next events may come first.
    const sent = await this.send(session, work, signal, () => {
      lane.phase = "busy";
    });
    if (sent) for (const resolve of lane.onDecided.splice(0)) resolve();
    else if (!signal.aborted) await this.decide(session);
  }

  /** Sends the open work and all waiting mail as one message, if there is any. */
  private async send(session: Session, work: OpenWork[], signal?: AbortSignal, onSend?: () => void): Promise<boolean> {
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
    const lane = this.lane(session);
    const arrived = async (id: string): Promise<boolean> =>
      (await this.host.transcript(session.id)).some(({ text }) => text.includes(`<belay id="${id}">`));
    const delivery = lane.deliveries.then(() => this.project.inbox.deliver(session.id, arrived, use));
    lane.deliveries = delivery.catch(() => {});
    return delivery;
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

function verdict(
  work: OpenWork[],
  { kind, reply }: Ending,
  asked: boolean,
  limit?: string,
): Pick<Outcome, "status" | "reason"> {
  const open = work.map((item) => item.open).join("; ");
  const said = reply.trim() ? ` The agent last said: ${clip(reply, 300)}` : "";
  if (kind === "refused") return { status: "refused", reason: `A request was refused${open && `: ${open}`}.` };
  if (!open) return { status: "done", reason: "Nothing is left open." };
  if (limit) return { status: "unfinished", reason: `${limit}: ${open}.${said}` };
  if (asked) return { status: "asked", reason: `The agent is waiting for an answer: ${open}.${said}` };
  return { status: "unfinished", reason: `Still open: ${open}.` };
}
