import type { Project } from "../../core/project.ts";
import type { JournalEntry } from "../../core/store/journal.ts";
import { type Goal, type GoalReport, reportOn } from "../goal/index.ts";
import { readSteps } from "./files.ts";
import { authorOf, Plans } from "./plans.ts";

/** The report on a plan that a run worked on, by the rules for a goal's: each step is a criterion. */
export function reportOnPlan(project: Project, sessionId: string, entries: JournalEntry[]): GoalReport | undefined {
  const plans = new Plans(project);
  const work = plans.latest(sessionId);
  const results = entries.flatMap((entry) => (entry.type === "check" ? entry.data : []));
  if (!work || !results.length || plans.overview().some(({ name, problem }) => problem && name === work.name))
    return undefined;
  const criteria = readSteps(project, work.file).flatMap(({ title: description, checks }): Goal["criteria"] => {
    if (!checks.length) return [{ author: "model", description, cwd: work.cwd }];
    return checks.map((command) => {
      const own = results.filter((result) => result.command === command);
      const seenFailing = own.some(({ passed }) => !passed);
      const author = authorOf(work, command);
      return { author, description, command, cwd: work.cwd, seenFailing, evidence: own.at(-1) };
    });
  });
  const changed = entries.flatMap((entry) =>
    entry.type === "changes" ? entry.data.files.map(({ path }) => path) : [],
  );
  return reportOn({ status: work.status, criteria, changedFiles: [...new Set(changed)] });
}
