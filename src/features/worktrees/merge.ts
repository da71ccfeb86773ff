import { describeResult, type Evidence, runCheck } from "../goal/index.ts";
import { applyChanges, changedFiles, plumb, snapshot } from "./snapshots.ts";
import type { Worktree, Worktrees } from "./worktrees.ts";

/** The user may edit the same lines while the checks run. */
const MAX_TRIES = 3;

export type Merge =
  /** `excused` are the checks that fail with and without the work. */
  | { kind: "merged"; files: string[]; excused: string[] }
  | { kind: "conflict"; files: string[] }
  | { kind: "failed"; evidence: Evidence };

interface MergeOptions {
  /** Each command, and where in the user's tree it runs. */
  checks: { command: string; cwd: string }[];
  /** Lets a check fail if it fails in the user's tree too, so that work that is one part of a fix can land. */
  excusing?: boolean;
  signal: AbortSignal;
  /** Called before the next merge may start. */
  onMerged?(): void;
}

/** Brings a worktree's work into the user's tree as uncommitted changes, once the checks pass on the two together. */
export function merge(worktrees: Worktrees, worktree: Worktree, options: MergeOptions): Promise<Merge> {
  const { checks, excusing, signal, onMerged } = options;
  const { project } = worktrees;
  const { folder } = worktree;

  async function attempt(triesLeft: number): Promise<Merge> {
    const conflicts = await worktrees.catchUp(worktree);
    if (conflicts.length) return { kind: "conflict", files: conflicts };
    const result = await snapshot(folder);
    const files = await changedFiles(folder, worktree.base, result);
    const excused: string[] = [];
    if (!files.length) return { kind: "merged", files, excused };
    if (/^:\d+ 160000 /m.test(await plumb(folder, "diff-tree", "-r", worktree.base, result)))
      throw new Error("A nested repository or submodule changed, which cannot be merged as files.");

    for (const { command, cwd } of checks) {
      const evidence = await runCheck(project, command, worktrees.within(folder, cwd), signal);
      // What a check writes is not part of the work.
      await plumb(folder, "read-tree", "--reset", await snapshot(folder));
      await plumb(folder, "read-tree", "--reset", "-u", result);
      if (evidence.passed) continue;
      if (!excusing || (await runCheck(project, command, cwd, signal)).passed) return { kind: "failed", evidence };
      excused.push(command);
    }
    signal.throwIfAborted();
    try {
      await applyChanges(project.root, worktree.base, result);
    } catch (error) {
      if (!triesLeft) throw error;
      return attempt(triesLeft - 1);
    }
    worktrees.save(Object.assign(worktree, { base: result }));
    return { kind: "merged", files, excused };
  }

  return worktrees.alone("merge", signal, async () => {
    signal.throwIfAborted();
    const result = await attempt(MAX_TRIES - 1);
    if (result.kind === "merged") onMerged?.();
    return result;
  });
}

const MAX_NAMED = 20;

export const listed = (files: string[]): string =>
  files.slice(0, MAX_NAMED).join(", ") + (files.length > MAX_NAMED ? ` and ${files.length - MAX_NAMED} more` : "");

export function describeMerge(result: Merge): string {
  if (result.kind === "conflict") return `its work conflicts with the main tree in ${listed(result.files)}`;
  if (result.kind === "failed")
    return `\`${result.evidence.command}\` ${describeResult(result.evidence)} on the merged result`;
  if (!result.files.length) return "It left nothing to merge.";
  const excuses = result.excused.map((command) => ` \`${command}\` fails, as it did before.`);
  return `Merged into the main tree: ${listed(result.files)}.${excuses.join("")}`;
}
