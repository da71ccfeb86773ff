import type { Usage } from "../../core/events.ts";
import { type Goal, type GoalReport, reportOn } from "../../features/goal/index.ts";
import type { RunRecord } from "./drive.ts";

/** One of the tries of `--attempts`. */
export interface Attempt extends Pick<RunResult, "success" | "reason" | "sessionId"> {
  model: string | null;
  /** Where its work is, if that was not merged. */
  worktree: string | null;
}

export interface RunResult extends GoalReport {
  success: boolean;
  reason: string;
  sessionId: string | null;
  /** The agent's last reply. */
  summary: string;
  durationMs: number;
  /** The number of model replies, in all agents. */
  messageCount: number;
  tokens: Omit<Usage, "cost"> & { total: number };
  cost: number;
  refused: string[];
  attempts?: Attempt[];
}

/** The verdict on a run. It rests on Belay's own state, never on what the host or the model said. */
export function resultOf(
  { sessionId, outcome, entries, refused, spent }: RunRecord,
  goal: Goal | undefined,
  durationMs: number,
  plan?: GoalReport,
): RunResult {
  const report = (!goal && plan) || reportOn(goal);
  const done = goal ? goal.status === "complete" : outcome.status === "done";
  const success = done && (report.verified || !refused.length);
  const steps = entries.flatMap((entry) => (entry.type === "usage" ? entry.data : []));
  const sum = (key: keyof Usage): number => spent?.usage[key] ?? steps.reduce((total, step) => total + step[key], 0);
  const tokens = {
    input: sum("input"),
    output: sum("output"),
    reasoning: sum("reasoning"),
    cacheRead: sum("cacheRead"),
    cacheWrite: sum("cacheWrite"),
  };

  const verdict = report.verified ? "Done, and its checks pass." : "Done, but not verified by checks.";
  const unfinished = goal && outcome.status === "done" ? `The goal is ${goal.status}.` : outcome.reason;
  const refusals = refused.length
    ? ` Nobody could approve: ${refused.join("; ")}. Pass --allow edits or --allow all to approve such prompts.`
    : "";
  return {
    success,
    ...report,
    reason: (success ? verdict : unfinished) + refusals,
    sessionId: sessionId ?? null,
    summary: outcome.reply,
    durationMs,
    messageCount: spent?.replies ?? steps.length,
    tokens: { ...tokens, total: Object.values(tokens).reduce((total, amount) => total + amount) },
    cost: sum("cost"),
    refused,
  };
}
