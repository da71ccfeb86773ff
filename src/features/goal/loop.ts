import type { Belay } from "../../core/belay.ts";
import type { OpenWork, Outcome } from "../../core/events.ts";
import type { Hook } from "../../core/feature.ts";
import { perSession, type Session } from "../../core/session.ts";
import { slashedRoute } from "../../core/system/paths.ts";
import { clip, fill } from "../../core/text.ts";
import briefPrompt from "./brief.md";
import { describeResult } from "./check.ts";
import failedPrompt from "./failed.md";
import { type Goal, Goals } from "./goals.ts";
import noWorkPrompt from "./no-work.md";
import { describeCriteria, describeGoal, isProven } from "./report.ts";
import unattendedPrompt from "./unattended.md";
import { askToRun, changesSinceStart, verify, witness } from "./verify.ts";

const brief = (goal: Goal, objectiveLength: number): string =>
  fill(briefPrompt, { objective: clip(goal.objective, objectiveLength), criteria: describeCriteria(goal) });

/** Briefs the model on its goal, runs the checks when a turn ends, and closes the goal when the session rests. */
export function goalLoop(belay: Belay): Hook {
  const goals = new Goals(belay);
  // Each time is the `activeSince` of the goal that it was done for.
  const state = perSession(() => ({ briefed: 0, doubted: 0, baseline: new AbortController() }));

  function openWork(session: Session, goal: Goal): OpenWork | undefined {
    const results = goal.criteria.flatMap(({ evidence }) => evidence ?? []);
    const failed = results.filter(({ passed }) => !passed);
    if (goal.blocked) return { open: `the agent is blocked (${goal.blocked})` };
    if (failed.length) {
      const failures = failed.map((result) => `\`${result.command}\` ${describeResult(result)}:\n${result.output}`);
      return {
        open: failed.map((result) => `\`${result.command}\` ${describeResult(result)}`).join(", "),
        resume: fill(failedPrompt, { failures: failures.join("\n\n") }),
        finished: results.filter(({ passed }) => passed).map(({ command }) => `check ${command}`),
      };
    }
    const resume = askToRun(belay, goal);
    if (resume) return { open: "the agent's own checks have not been run on this tree", resume };
    const worked = session.lastToolAt >= goal.activeSince || goal.changedFiles.length > 0;
    const turnedGreen = goal.criteria.some(({ seenFailing }) => seenFailing);
    // Checks that passed all along may be right, so they get the benefit of the doubt after one round.
    if (!worked && !turnedGreen && !(isProven(goal) && state(session).doubted === goal.activeSince)) {
      state(session).doubted = goal.activeSince;
      return { open: "the goal has seen no work", resume: fill(noWorkPrompt) };
    }
    const missing = goals.missingChecks();
    return missing ? { open: missing } : undefined;
  }

  async function noteChanges(session: Session): Promise<Goal> {
    const changedFiles = await changesSinceStart(belay, session);
    return goals.update(session.id, (goal) => Object.assign(goal, { changedFiles }));
  }

  function close(session: Session, goal: Goal, { status, reason, open }: Outcome): void {
    if (status === "done" || (status === "refused" && open?.length === 0 && isProven(goal))) {
      const report = describeGoal(goals.end(session.id, "complete", "Its checks pass."));
      if (!belay.runOwner(session.id)) belay.notify(session, report);
    } else if (status !== "asked") goals.end(session.id, "paused", reason);
  }

  return {
    name: "goal",
    // Each check has a time limit of its own.
    timeoutMs: Number.POSITIVE_INFINITY,
    async prompt({ session, text }) {
      const goal = goals.running(session.id);
      if (!goal || state(session).briefed === goal.activeSince) return;
      const { baseline } = Object.assign(state(session), {
        briefed: goal.activeSince,
        baseline: new AbortController(),
      });
      const missing = goals.missingChecks();
      if (missing) belay.warn(`This goal cannot be verified: ${missing}.`, session);
      const checked = await verify(belay, session, baseline.signal, ({ evidence }) => !evidence);
      return {
        context: brief(text.includes(goal.objective) ? { ...checked, objective: "the request above" } : checked, 300),
      };
    },
    async afterTool({ session, call, output }) {
      if (call.kind === "read" || call.kind === "search") return;
      // A file that the agent writes is its work, even if a check, such as a formatter, wrote it too.
      for (const path of call.paths) belay.tree.byproducts.delete(slashedRoute(belay.root, path));
      await witness(belay, session, call, output);
    },
    async idle({ session, asked, signal }) {
      if (!goals.running(session.id)) return;
      await verify(belay, session, signal);
      const goal = await noteChanges(session);
      const work = goal.status === "active" ? openWork(session, goal) : undefined;
      if (!asked || !work?.resume) return work;
      return { ...work, resume: belay.runOwner(session.id) && `${work.resume}\n${fill(unattendedPrompt)}` };
    },
    compaction({ session }) {
      const goal = goals.running(session.id);
      return { context: goal && brief(goal, 8000) };
    },
    settled({ session, outcome }) {
      state(session).baseline.abort();
      const goal = goals.running(session.id);
      if (goal) close(session, goal, outcome);
    },
    stop({ session }) {
      if (goals.running(session.id)) goals.end(session.id, "paused", "Continuation was stopped.");
    },
  };
}
