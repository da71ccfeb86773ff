import type { Belay } from "../../core/belay.ts";
import type { OpenWork, Outcome } from "../../core/events.ts";
import type { Hook } from "../../core/feature.ts";
import { perSession, type Session } from "../../core/session.ts";
import { slashedRoute } from "../../core/system/paths.ts";
import { clip, fill, paragraphs } from "../../core/util/text.ts";
import briefPrompt from "./brief.md";
import { describeResult, type Evidence } from "./check.ts";
import { PAUSED_NOTICE } from "./commands.ts";
import failedPrompt from "./failed.md";
import { type Goal, Goals } from "./goals.ts";
import noWorkPrompt from "./no-work.md";
import { describeCriteria, describeGoal, isProven } from "./report.ts";
import unattendedPrompt from "./unattended.md";
import { askToRun, verify, witness } from "./verify.ts";

const brief = (goal: Goal, objectiveLength: number): string =>
  fill(briefPrompt, { objective: clip(goal.objective, objectiveLength), criteria: describeCriteria(goal) });

/** Open work after a question to the user. It waits for the answer, unless nobody is there to give one. */
export const afterQuestion = (belay: Belay, session: Session, work: OpenWork): OpenWork => ({
  ...work,
  resume: work.resume && belay.runOwner(session.id) && paragraphs(work.resume, fill(unattendedPrompt)),
});

/** Briefs the model on its goal, runs the checks when a turn ends, and closes the goal when the session rests. */
export function goalLoop(belay: Belay): Hook {
  const goals = new Goals(belay);
  // Each time is the `activeSince` of the goal that it was done for.
  const state = perSession(() => ({ briefed: 0, doubted: 0, baseline: new AbortController() }));

  function openWork(session: Session, goal: Goal, asked: boolean): OpenWork | undefined {
    const results = goal.criteria.flatMap(({ evidence }) => evidence ?? []);
    const failed = results.filter(({ passed }) => !passed);
    if (goal.blocked) return { open: `the agent is blocked (${goal.blocked})` };
    if (failed.length) {
      const headline = (result: Evidence): string => `\`${result.command}\` ${describeResult(result)}`;
      const failures = failed.map((result) => `${headline(result)}:\n${result.output}`).join("\n\n");
      return {
        open: failed.map(headline).join(", "),
        resume: fill(failedPrompt, { failures }),
        finished: results.filter(({ passed }) => passed).map(({ command }) => `check ${command}`),
      };
    }
    const resume = askToRun(belay, goal);
    if (resume) return { open: "the agent's own checks have not been run on this tree", resume };
    if (looksUndone(session, goal, asked)) {
      state(session).doubted = goal.activeSince;
      return { open: "the goal has seen no work", resume: fill(noWorkPrompt) };
    }
    const missing = goals.missingChecks();
    return missing ? { open: missing } : undefined;
  }

  /** Whether nothing but the agent's word says that the goal is met. Reading counts as work, unless it ends in a question. */
  function looksUndone(session: Session, goal: Goal, asked: boolean): boolean {
    if (goal.implicit || goal.changedFiles.length || goal.criteria.some(({ seenFailing }) => seenFailing)) return false;
    const usedTools = session.lastToolAt >= goal.activeSince;
    if (usedTools && !asked) return false;
    if (asked && !belay.runOwner(session.id)) return true;
    // There may really be nothing to do, so a look at the code or a passing check is believed after one round.
    return !((usedTools || isProven(goal)) && state(session).doubted === goal.activeSince);
  }

  /** Closes the goal, pauses it or leaves it waiting for an answer. Gives what the user should know of that. */
  function conclude(goal: Goal, { status, reason, open }: Outcome): string | undefined {
    if (status === "asked") return `The goal is not done: ${open?.join("; ")}. It goes on when you answer.`;
    const isMet = status === "done" || (status === "refused" && open?.length === 0 && isProven(goal));
    const ended = goals.end(goal.sessionId, isMet ? "complete" : "paused", isMet ? "Its checks pass." : reason);
    if (goal.implicit && !goal.changedFiles.length) return undefined;
    return isMet ? describeGoal(ended) : PAUSED_NOTICE;
  }

  return {
    name: "goal",
    // Each check has a time limit of its own.
    timeoutMs: Number.POSITIVE_INFINITY,
    async prompt({ session, text }) {
      const goal = goals.running(session.id);
      if (!goal) return;
      // The user may have cleared the way.
      goals.update(session.id, (stored) => Object.assign(stored, { promptedAt: Date.now(), blocked: undefined }));
      if (state(session).briefed === goal.activeSince) return;
      const baseline = new AbortController();
      Object.assign(state(session), { briefed: goal.activeSince, baseline });
      const missing = goals.missingChecks();
      if (missing) belay.warn(`This goal cannot be verified: ${missing}.`, session);
      const checked = await verify(belay, session, baseline.signal, ({ evidence }) => !evidence);
      const objective = text.includes(goal.objective) ? "the request above" : checked.objective;
      return { context: brief({ ...checked, objective }, 300) };
    },
    async afterTool({ session, call, output }) {
      if (call.kind === "read" || call.kind === "search") return;
      if (call.kind !== "shell") for (const path of call.paths) belay.tree.noteAuthored(slashedRoute(belay.root, path));
      await witness(belay, session, call, output);
    },
    async idle({ session, asked, signal }) {
      if (!goals.running(session.id)) return;
      const goal = await verify(belay, session, signal);
      const work = goal.status === "active" ? openWork(session, goal, asked) : undefined;
      return asked && work ? afterQuestion(belay, session, work) : work;
    },
    compaction({ session }) {
      const goal = goals.running(session.id);
      return { context: goal && brief(goal, 8000) };
    },
    settled({ session, outcome }) {
      state(session).baseline.abort();
      const goal = goals.running(session.id);
      const notice = goal && conclude(goal, outcome);
      if (notice && !belay.runOwner(session.id)) belay.notify(session, notice);
    },
    stop({ session }) {
      if (goals.running(session.id)) goals.end(session.id, "paused", "Continuation was stopped.");
    },
  };
}
