import { basename } from "node:path";
import type { Belay } from "../../core/belay.ts";
import type { Handlers, Outcome } from "../../core/events.ts";
import { endsWithQuestion } from "../../core/gate/question.ts";
import { perSession, type Session } from "../../core/session.ts";
import { clip, printable } from "../../core/util/text.ts";
import { Goals, reportOn } from "../goal/index.ts";

/** A prompt that is answered sooner than this, by a rule or by a user who is watching, is no news. */
const GRACE_MS = 1000;
const MAX_TEXT = 700;

export interface Notice {
  kind: "started" | "finished" | "stopped" | "failed" | "question" | "permission" | "ended";
  /** The top session of the tree, whichever agent it concerns. */
  session: Session;
  title: string;
  text: string;
  /** The user's last prompt, and how long ago it came. */
  prompt: string;
  elapsedMs: number;
  /** The host is showing a prompt that no reply can answer. */
  needsTerminal?: boolean;
  /** Answers the open question that the notice is about, if the host allows that. */
  answer?(text: string): Promise<boolean>;
}

const HEADLINES: Record<Notice["kind"], string> = {
  started: "started",
  finished: "done",
  stopped: "stopped with work left",
  failed: "failed",
  question: "has a question",
  permission: "needs a permission",
  ended: "session ended",
};

export const callsTheUser = ({ kind }: Notice): boolean => kind !== "started" && kind !== "ended";

/** Handlers that turn a tree's events into notices: one each time that it becomes the user's turn. */
export function noticing(belay: Belay, send: (notice: Notice) => Promise<void>): Handlers {
  const goals = new Goals(belay);
  const turn = perSession(() => ({ prompt: "", startedAt: 0, hasGoal: false, told: [] as AbortSignal[] }));

  function tell({ root }: Session, kind: Notice["kind"], text: string, more: Partial<Notice> = {}): Promise<void> {
    const { prompt, startedAt } = turn(root);
    return send({
      kind,
      session: root,
      title: clip(printable(`${basename(belay.root)}: ${HEADLINES[kind]}`), 100),
      text: clip(printable(text), MAX_TEXT),
      prompt,
      elapsedMs: Date.now() - startedAt,
      ...more,
    });
  }

  function describe(session: Session, { status, reason, reply }: Outcome): [Notice["kind"], string] {
    const ending = reply.length > MAX_TEXT ? `…${reply.slice(1 - MAX_TEXT)}` : reply;
    if (status === "failed") return ["failed", reason];
    if (status === "asked" || (status === "done" && endsWithQuestion(reply))) return ["question", ending];
    if (status !== "done") return ["stopped", reason];
    if (!turn(session).hasGoal) return ["finished", reply || reason];
    const { verified } = reportOn(goals.get(session.id));
    return ["finished", `${verified ? "Its checks pass." : "Not verified by checks."} ${reply}`];
  }

  return {
    prompt({ session, text }) {
      if (session.parent) return;
      const isFirst = !turn(session).startedAt;
      Object.assign(turn(session), { prompt: clip(text, MAX_TEXT), startedAt: Date.now(), hasGoal: false });
      if (isFirst) void tell(session, "started", text);
    },
    idle({ session }) {
      if (!session.parent) turn(session).hasGoal ||= goals.running(session.id) !== undefined;
    },
    asking({ session, kind, text, answered, answer }) {
      // `belay run` answers every prompt itself.
      if (belay.runOwner(session.root.id)) return;
      const state = turn(session.root);
      setTimeout(() => {
        if (answered.aborted) return;
        // While the user has not come for one prompt, those that queue behind it need no notice of their own.
        const alreadyTold = state.told.some((earlier) => !earlier.aborted);
        state.told = [...state.told.filter((earlier) => !earlier.aborted), answered];
        const answerIfOpen = async (reply: string): Promise<boolean> =>
          !!answer && !answered.aborted && answer(reply).then(() => true);
        if (!alreadyTold) void tell(session, kind, text, { answer: answerIfOpen, needsTerminal: !answer });
      }, GRACE_MS).unref();
    },
    async settled({ session, outcome }) {
      if (session.parent) return;
      const unattended = belay.runOwner(session.id) !== undefined;
      // Whoever interrupts or refuses is at the keyboard.
      if (!unattended && (outcome.status === "aborted" || outcome.status === "refused")) return;
      const sent = tell(session, ...describe(session, outcome));
      // `belay run` ends the host as soon as this returns.
      if (unattended) await sent;
    },
    deleted({ session }) {
      if (!session.parent) void tell(session, "ended", "The session was deleted.");
    },
  };
}
