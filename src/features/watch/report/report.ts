import type { Usage } from "../../../core/events.ts";
import type { Project } from "../../../core/project.ts";
import { type Evidence, Goals, reportOn } from "../../goal/index.ts";
import type { FileChange } from "../changes.ts";
import { type AgentSummary, type Decision, type Spending, Summary } from "../summary.ts";

export interface ReportedCheck {
  command: string;
  author: "user" | "model";
  /** False for a check that the model chose and that Belay never saw fail. */
  verifies: boolean;
  /** Every result, oldest first. */
  results: Evidence[];
}

/** All that is known of a run. This is the JSON form; the others are written from it. */
export interface Report {
  sessionId: string;
  title: string;
  status: AgentSummary["state"];
  reason: string;
  verified: boolean;
  /** A later prompt changed files, and the checks have not run since. */
  changedSinceChecks: boolean;
  startedAt: number;
  durationMs: number;
  goal: { objective: string; status: string; unverified: string[]; changedCheckFiles: string[] } | null;
  checks: ReportedCheck[];
  changes: FileChange[];
  omittedChanges: number;
  agents: (Omit<AgentSummary, "asks"> & { depth: number })[];
  usage: Spending[];
  total: Usage & { requests: number };
  budget: Summary["budget"] | null;
  models: { agent: string; model: string; why: string }[];
  injected: { source: string; times: number; characters: number }[];
  decisions: Decision[];
}

const HOSTS_CHOICE = "Chosen in the host, not by Belay.";

export function readReport(project: Project, sessionId: string): Report {
  const summary = new Summary(project, sessionId);
  summary.refresh();
  const { main } = summary;
  if (!main) throw new Error(`Session ${sessionId} has done nothing yet.`);
  const goal = new Goals(project).get(sessionId);
  const { verified, checks, unverified, changedCheckFiles } = reportOn(goal);
  const usage = [...summary.spending.values()];
  const choices = [...summary.modelChoices.values()];
  const unexplained = usage.filter(
    (row) => !choices.some(({ agent, model }) => agent === row.agent && model === row.model),
  );
  return {
    sessionId,
    title: goal?.objective ?? main.title,
    status: main.state,
    reason: [...main.asks.values(), main.action][0] as string,
    verified: verified && main.state === "done" && !summary.changedSinceChecks,
    changedSinceChecks: !!goal && summary.changedSinceChecks,
    startedAt: main.stretches[0]?.from ?? 0,
    durationMs: summary.durationMs,
    goal: goal ? { objective: goal.objective, status: goal.status, unverified, changedCheckFiles } : null,
    checks: checks.map(({ command, author, verifies }) => ({
      command,
      author,
      verifies,
      results: summary.checks.get(command) ?? [],
    })),
    changes: [...summary.changes.values()],
    omittedChanges: summary.omittedChanges,
    agents: summary.tree().map(({ agent: { asks: _asks, ...agent }, depth }) => ({ ...agent, depth })),
    usage,
    total: summary.total,
    budget: summary.budget ?? null,
    models: [...choices, ...unexplained.map(({ agent, model }) => ({ agent, model, why: HOSTS_CHOICE }))],
    injected: [...summary.injected.values()].sort((a, b) => b.characters - a.characters),
    decisions: summary.decisions,
  };
}
