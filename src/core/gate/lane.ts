import type { Outcome } from "../events.ts";
import { Rounds } from "./rounds.ts";

/**
 * `deciding` lasts from the end of a turn until Belay continues or settles; `waiting` is a pause in it for children.
 * While `switching`, Belay is moving the turn to another model, and the host's word that it ended means nothing.
 */
type Phase = "idle" | "busy" | "deciding" | "waiting" | "switching";

const GATHER_MS = 100;

export type Ending = { kind: "finished" | "refused"; reply: string };

/** Where one session stands at the gate. */
export class Lane {
  phase: Phase = "idle";
  rounds = new Rounds();
  /** Set by an abort, an error, a refusal or a stop: nothing starts a turn until the user does. */
  halted = false;
  /** Why Belay itself ended the work. Until the next prompt, any request is cut off. */
  interruption?: Outcome;
  /** How many prompts Belay has sent a child that the host has yet to take up. A cancelled one may still be among them. */
  starting = 0;
  /** The latest prompt was Belay's. */
  supervised = false;
  /** Belay has started a `turn` or added `mail` to one, and no request has followed. */
  unanswered?: "turn" | "mail";
  /** How many of Belay's messages and retries the host has yet to acknowledge. */
  sending = 0;
  /** A refused permission or question stands until the model has `seen` it and then used another tool. */
  refusal?: "fresh" | "seen";
  holds = 0;
  /** How much mail there was when the lane last waited for more, and whether that wait is over. */
  gathering = { mail: 0, over: true };
  ending: Ending = { kind: "finished", reply: "" };
  /** Aborts when the phase ends. */
  decision = new AbortController();
  onDecided: (() => void)[] = [];
  onSettled: ((outcome: Outcome) => void)[] = [];

  enter(phase: Phase): void {
    this.decision.abort();
    this.decision = new AbortController();
    this.phase = phase;
    if (phase === "idle" || phase === "busy") for (const resolve of this.onDecided.splice(0)) resolve();
  }

  /** Whether to wait a moment for more mail, so that results share a turn. Each new piece starts the wait again. */
  gathers(mail: number, onOver: () => void): boolean {
    if (mail > this.gathering.mail) {
      const gathering = { mail, over: false };
      this.gathering = gathering;
      setTimeout(() => {
        gathering.over = true;
        if (this.phase === "waiting") onOver();
      }, GATHER_MS).unref();
    }
    return !this.gathering.over;
  }

  /** Whether a request must not be made: Belay ended the work, or it is a child's whose task is over. */
  get isCutOff(): boolean {
    return this.interruption !== undefined || (this.supervised && this.phase === "idle");
  }

  /** Counts off one of Belay's prompts, and says whether there was one. */
  takeStart(): boolean {
    if (!this.starting) return false;
    this.starting--;
    return true;
  }

  halt(outcome: Outcome): void {
    this.halted = true;
    // A message of Belay's that is still on its way would start the session again.
    if (this.sending || this.unanswered) this.interruption ??= outcome;
  }

  /** Forgets why the session was resting, as it has been asked for more. */
  renew(): void {
    this.halted = false;
    this.interruption = undefined;
    this.refusal = undefined;
    this.unanswered = undefined;
    this.supervised = false;
    this.rounds = new Rounds();
    this.ending = { kind: "finished", reply: "" };
  }
}
