import type { Project } from "../../core/project.ts";
import { messageOf } from "../../core/util/text.ts";
import { Goals } from "../../features/goal/index.ts";
import { describeMerge, merge, type Worktree, Worktrees, worktreeSettings } from "../../features/worktrees/index.ts";
import { type HostDriver, UsageError } from "../../hosts/driver.ts";
import { openProject } from "../open-project.ts";
import { modelNamed } from "./drive.ts";
import type { RunOptions } from "./options.ts";
import { Progress } from "./progress.ts";
import type { Attempt, RunResult } from "./result.ts";

/** A host that starts in a worktree must find the project's settings there, even those that git ignores. */
const SETTINGS = [
  "opencode.json*",
  ".opencode",
  ".claude",
  "settings.local.json",
  ".codex",
  ".pi",
  ".belay",
  "belay.jsonc",
  ".omo",
  "AGENTS*.md",
  "CLAUDE*.md",
];

export type Work = (project: Project, given: RunOptions, progress: Progress, stop: AbortSignal) => Promise<RunResult>;

/** Does the same work in several worktrees at once. The first whose checks pass on the merged result is kept. */
export async function bestOf(
  { project, driver, work }: { project: Project; driver: HostDriver; work: Work },
  options: RunOptions & { attempts: number },
  signal: AbortSignal,
): Promise<RunResult> {
  const startedAt = Date.now();
  const checks = new Goals(project).userChecks(options.check);
  if (!checks.length) throw new UsageError("--attempts needs a --check, or checks in the config, to choose by.");
  const models = options.model ? [options.model] : project.config.read(worktreeSettings).worktrees.attempt_models;
  for (const name of models) modelNamed(driver, name);
  const worktrees = new Worktrees(project);
  const made = await Promise.all(
    Array.from({ length: options.attempts }, () => worktrees.create({ include: SETTINGS })),
  );
  const won = new AbortController();
  const over = AbortSignal.any([signal, won.signal]);
  const share = (budget?: number): number | undefined => budget && budget / options.attempts;

  async function attempt(worktree: Worktree, index: number): Promise<{ result: RunResult; attempt: Attempt }> {
    const model = models[index % models.length];
    const label = `attempt ${index + 1}`;
    const own = { ...options, model, maxTokens: share(options.maxTokens), maxCost: share(options.maxCost) };
    over.throwIfAborted();
    const copy = openProject(worktrees.within(worktree.folder));
    const result = await work(copy, own, new Progress(options, `[${label}] `), over);
    if (!result.success && over.aborted) result.reason = String(over.reason);
    if (result.success) {
      const onMerged = (): void => won.abort(`Stopped, since ${label} passed first.`);
      const merged = await merge(worktrees, worktree, { checks, signal: over, onMerged }).catch((error) =>
        over.aborted ? String(over.reason) : messageOf(error),
      );
      result.success = typeof merged !== "string" && merged.kind === "merged";
      result.verified &&= result.success;
      const summary = typeof merged === "string" ? merged : describeMerge(merged);
      result.reason = result.success ? `${result.reason} ${summary}` : `Not merged: ${summary}`;
    }
    const { success, reason, sessionId } = result;
    const kept = (await worktrees.removeIfMerged(worktree)) ? null : worktree.folder;
    return { result, attempt: { success, reason, sessionId, model: model ?? null, worktree: kept } };
  }

  const ended = await Promise.all(made.map(attempt)).catch(async (error) => {
    won.abort(messageOf(error));
    for (const { folder } of made) {
      const left = worktrees.get(folder);
      if (left) await worktrees.removeIfMerged(left);
    }
    throw error;
  });
  const results = ended.map(({ result }) => result);
  const best = results.find(({ success }) => success) ?? (results[0] as RunResult);
  const sum = (part: (result: RunResult) => number): number => results.reduce((total, each) => total + part(each), 0);
  const tokens = { ...best.tokens };
  for (const key of Object.keys(tokens) as (keyof typeof tokens)[]) tokens[key] = sum((each) => each.tokens[key]);
  const lines = ended.map(
    ({ attempt: { model, reason, worktree } }, index) =>
      `Attempt ${index + 1}${model ? ` on ${model}` : ""}: ${reason}${worktree ? ` Its work is in ${worktree}.` : ""}`,
  );
  return {
    ...best,
    reason: lines.join("\n"),
    tokens,
    durationMs: Date.now() - startedAt,
    cost: sum(({ cost }) => cost),
    messageCount: sum(({ messageCount }) => messageCount),
    attempts: ended.map((each) => each.attempt),
  };
}
