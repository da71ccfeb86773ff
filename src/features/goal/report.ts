import { basename } from "node:path";
import { clip } from "../../core/util/text.ts";
import { describeResult } from "./check.ts";
import type { Criterion, Goal } from "./goals.ts";

const TEST_FILE =
  /(?:^|[/._-])(?:tests?|specs?|testdata|fixtures|snapshots?)(?:[/._-]|$)|[a-z](?:Tests?|Spec)\.\w+$|\.snap$/;
const RUNNER_FILE =
  /^(?:package\.json|\.npmrc|[Mm]akefile|justfile|pyproject\.toml|conftest\.py|(?:pytest|tox)\.ini|setup\.cfg|Cargo\.toml|belay\.jsonc?|(?:jest|vitest|playwright|eslint)\.config\.\w+|\.mocharc\.\w+|tsconfig\.json)$/;

interface CheckReport {
  command: string;
  author: Criterion["author"];
  passed: boolean;
  /** Null if Belay first saw the check after the work began. */
  passedBefore: boolean | null;
  /** False for a check that the model chose and that Belay never saw fail. */
  verifies: boolean;
  exitCode: number | null;
  output: string;
}

export interface GoalReport {
  verified: boolean;
  checks: CheckReport[];
  /** The criteria that have no command. */
  unverified: string[];
  changedFiles: string[];
  /** The changed files that decide what the checks test, which deserve a look. */
  changedCheckFiles: string[];
}

const couldFail = (criterion: Criterion): boolean => criterion.author === "user" || criterion.seenFailing === true;

/** The model swapped a failing check for one that never failed. */
const dodges = (criterion: Criterion): boolean => !!criterion.replaces && !couldFail(criterion);

export const isProven = ({ criteria }: Pick<Goal, "criteria">): boolean =>
  criteria.some(couldFail) && criteria.every((criterion) => criterion.evidence?.passed && !dodges(criterion));

export function reportOn(goal?: Pick<Goal, "status" | "criteria" | "changedFiles">): GoalReport {
  const { criteria = [], changedFiles = [] } = goal ?? {};
  const named = new Set(
    criteria.flatMap(({ command }) => command?.split(/[\s"';&|()<>=]+/) ?? []).map((word) => basename(word)),
  );
  return {
    verified: goal?.status === "complete" && isProven(goal),
    checks: criteria.flatMap((criterion) => {
      const { command, author, evidence, passedBefore = null } = criterion;
      const { passed = false, exitCode = null, output = "" } = evidence ?? {};
      return command ? { command, author, passed, passedBefore, verifies: couldFail(criterion), exitCode, output } : [];
    }),
    unverified: criteria.filter(({ command }) => !command).map(({ description }) => description),
    changedFiles,
    changedCheckFiles: changedFiles.filter(
      (path) => TEST_FILE.test(path) || RUNNER_FILE.test(basename(path)) || named.has(basename(path)),
    ),
  };
}

export function describeCriteria({ criteria }: Goal): string {
  const describe = (criterion: Criterion): string => {
    const { command, description, author, evidence } = criterion;
    if (!command) return `${description}: unverified, it has no command`;
    const note = evidence?.passed && !couldFail(criterion) ? ", but was never seen to fail, so it proves nothing" : "";
    return `\`${command}\` (${author}'s): ${evidence ? describeResult(evidence) : "not run yet"}${note}`;
  };
  const lines = criteria.map((criterion, index) => {
    const swap = dodges(criterion) ? `; it replaces \`${criterion.replaces}\`, which was failing` : "";
    return `${index + 1}. ${describe(criterion)}${swap}`;
  });
  return lines.join("\n") || "No checks.";
}

export function describeGoal(goal: Goal): string {
  const { verified, checks, changedCheckFiles } = reportOn(goal);
  const isComplete = goal.status === "complete";
  const state = isComplete ? `complete, ${verified ? "verified" : "not verified"}` : goal.status;
  return [
    `Goal (${state}): ${clip(goal.objective, 200)}`,
    !isComplete && goal.reason,
    describeCriteria(goal),
    verified &&
      checks.every(({ passedBefore }) => passedBefore) &&
      "The checks passed before the work too, so they show only that it broke nothing.",
    isComplete && !goal.changedFiles.length && "No file changed.",
    changedCheckFiles.length && `The agent changed test or check files: ${changedCheckFiles.join(", ")}`,
  ]
    .filter(Boolean)
    .join("\n");
}
