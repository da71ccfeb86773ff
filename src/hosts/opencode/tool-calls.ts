import { resolve } from "node:path";
import { isObject } from "../../core/config/jsonc.ts";
import type { ToolCall, ToolKind } from "../../core/events.ts";
import { patchedFiles } from "../shared/content.ts";

const KINDS: Record<string, ToolKind> = {
  read: "read",
  grep: "search",
  glob: "search",
  edit: "edit",
  write: "write",
  patch: "patch",
  apply_patch: "patch",
  bash: "shell",
  shell: "shell",
  todowrite: "todo",
  task: "task",
  subagent: "task",
  question: "question",
};

/** A call to a tool of either OpenCode, in Belay's terms. */
export function toolCall(directory: string, id: string, name: string, input: unknown): ToolCall {
  const args = isObject(input) ? input : {};
  const kind = KINDS[name] ?? "other";
  const patched = patchedFiles(String(args.patchText ?? ""));
  const named = kind === "other" ? [] : [args.filePath ?? args.path, ...patched];
  return {
    id,
    name,
    kind,
    args,
    paths: named.flatMap((path) => (typeof path === "string" ? resolve(directory, path) : [])),
    command: kind === "shell" ? String(args.command ?? "") : undefined,
  };
}

/** A diff with the counts that the hosts show beside it. */
export function fileDiff(
  file: string,
  patch: string,
): { file: string; patch: string; additions: number; deletions: number } {
  const hunks = patch.slice(patch.indexOf("\n@@"));
  const count = (mark: string): number => hunks.split(`\n${mark}`).length - 1;
  return { file, patch, additions: count("+"), deletions: count("-") };
}
