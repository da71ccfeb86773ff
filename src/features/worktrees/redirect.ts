import { join, resolve } from "node:path";
import type { Belay } from "../../core/belay.ts";
import { type DecisionOf, type ToolCall, writesFiles } from "../../core/events.ts";
import { contains, expandHome } from "../../core/system/paths.ts";
import { namesMainTree } from "./folder-names.ts";
import type { Worktree, Worktrees } from "./worktrees.ts";

const PATH_ARGUMENTS = ["path", "filePath", "file_path", "workdir"];
const PATCHED_FILE = /^(\*\*\* (?:(?:Add|Update|Delete) File|Move to): *)(.+?)(?=\s*$)/gm;

export const stayInside = (folder: string): string =>
  `You work in a copy of the project, ${folder}. Use paths in it, or relative ones.`;

/** Points a call at a worktree, wherever it names the user's tree or would fall back on it. */
export function redirect(
  belay: Belay,
  worktrees: Worktrees,
  { folder, submodules }: Worktree,
  call: ToolCall,
): DecisionOf<"beforeTool"> {
  // What the arguments of another plugin's tool or an MCP server's mean is unknown.
  if (call.kind === "other" && !belay.kit.toolNames.includes(call.name)) return {};
  const moved = (name: string): string => {
    const path = resolve(belay.directory, expandHome(name));
    return contains(belay.root, path) && !contains(folder, path) ? worktrees.within(folder, path) : path;
  };
  const args: ToolCall["args"] = {};
  if (call.kind === "shell") args.workdir = moved(".");
  if (call.kind === "search") args.path = moved(".");
  for (const name of PATH_ARGUMENTS) if (typeof call.args[name] === "string") args[name] = moved(call.args[name]);
  if (typeof call.args.patchText === "string")
    args.patchText = call.args.patchText.replace(PATCHED_FILE, (_line, label, name) => label + moved(name));

  const paths = call.paths.map(moved);
  const submodule =
    writesFiles(call) && submodules.find((name) => paths.some((path) => contains(join(folder, name), path)));
  if (submodule) return { deny: `${submodule} is a submodule, and changes to it cannot be merged from a worktree.` };
  return namesMainTree(call.command ?? "", belay.root, folder) ? { deny: stayInside(folder) } : { args, paths };
}
