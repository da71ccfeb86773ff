import picomatch from "picomatch";
import { isObject, type Json } from "../../../core/config/jsonc.ts";
import type { ToolCall, ToolKind } from "../../../core/events.ts";
import { slashedRoute } from "../../../core/system/paths.ts";
import { parseShell } from "../../../core/system/shell-syntax.ts";
import { posixPath } from "../../../core/system/windows.ts";
import { matchesWildcard } from "../../../core/util/text.ts";

/** A tool call as Claude Code would have shown it to a hook. */
export interface ToolUse {
  /** Claude Code's name first, then the others that a matcher may use. */
  names: string[];
  input: Json;
}

const BY_KIND: Partial<Record<ToolKind, string[]>> = {
  read: ["Read"],
  edit: ["Edit", "MultiEdit"],
  write: ["Write"],
  shell: ["Bash"],
  todo: ["TodoWrite"],
  task: ["Agent", "Task"],
  question: ["AskUserQuestion"],
};

const OTHER_TOOLS = ["Grep", "Glob", "WebFetch", "WebSearch", "Skill"];

const snakeCase = (key: string): string => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
const isFileTool = ({ kind }: ToolCall): boolean => ["read", "edit", "write"].includes(kind);

/** A patch counts as one use for each file, so that a hook which guards a path sees it. */
export function toolUses(call: ToolCall): ToolUse[] {
  if (call.kind === "patch") return patchUses(call);
  const known = BY_KIND[call.kind] ?? OTHER_TOOLS.filter((name) => name.toLowerCase() === call.name);
  if (!known.length) {
    // Hosts join a server's name to its tool's with one underscore, so each underscore may be the joint.
    const asMcp = [...call.name.matchAll(/_/g)].map(
      ({ index }) => `mcp__${call.name.slice(0, index)}__${call.name.slice(index + 1)}`,
    );
    const edits = call.paths.map((file_path) => ({ names: ["Edit"], input: { file_path } }));
    return [{ names: [call.name, ...asMcp], input: call.args }, ...edits];
  }
  const input: Json = Object.fromEntries(Object.entries(call.args).map(([key, value]) => [snakeCase(key), value]));
  if (isFileTool(call)) input.file_path = call.paths[0];
  if (call.command !== undefined) input.command = call.command;
  if (Array.isArray(input.edits)) {
    input.old_string ??= "";
    input.new_string ??= input.edits.flatMap((edit) => (isObject(edit) ? (edit.lines ?? []) : [])).join("\n");
  }
  return [{ names: [...known, call.name], input }];
}

const pathsIn = (patch: string): string[] =>
  [...patch.matchAll(/^\*\*\* [\w ]+: *(?:\.+\/)*(.+?)\s*$/gm)].map(([, path]) => String(path));

function patchUses({ name, args, paths }: ToolCall): ToolUse[] {
  const patch = String(args.patchText ?? args.command ?? "");
  const sections = patch.split(/^(?=\*\*\* (?:Add|Update|Delete) File:)/m);
  return paths.map((file_path) => {
    const section = sections.find((text) => pathsIn(text).some((path) => file_path.endsWith(path))) ?? patch;
    const marked = (mark: string): string =>
      section
        .split("\n")
        .flatMap((line) => (line.startsWith(mark) ? line.slice(1) : []))
        .join("\n");
    return section.startsWith("*** Add")
      ? { names: ["Write", name], input: { file_path, content: marked("+") } }
      : { names: ["Edit", "MultiEdit", name], input: { file_path, old_string: marked("-"), new_string: marked("+") } };
  });
}

/** The changes in a hook's `updatedInput`, under the names that the host's tool uses. */
export function changedArguments(call: ToolCall, { input }: ToolUse, updated: Json, fileArgument: string): Json {
  const changes = Object.entries(updated).filter(
    ([key, value]) => JSON.stringify(value) !== JSON.stringify(input[key]),
  );
  return Object.fromEntries(
    changes.map(([key, value]) => {
      if (key === "file_path" && isFileTool(call)) return [fileArgument, value];
      return [Object.keys(call.args).find((name) => snakeCase(name) === key) ?? key, value];
    }),
  );
}

/** Whether a handler's `if`, such as `Bash(git *)` or `Edit(*.ts)`, takes in this use. In doubt, it does. */
export async function satisfies(condition: string, { names, input }: ToolUse, root: string): Promise<boolean> {
  const [, tool = "", pattern] = /^([^(]*)(?:\((.*)\))?$/s.exec(condition.trim()) ?? [];
  if (tool && !names.includes(tool) && !(tool === "Edit" && names.includes("Write"))) return false;
  if (!pattern) return true;
  if (typeof input.file_path === "string") {
    const glob = pattern.includes("/") ? pattern.replace(/^\.?\//, "") : `**/${pattern}`;
    return [slashedRoute(root, input.file_path), posixPath(input.file_path)].some((path) =>
      picomatch.isMatch(path, glob, { dot: true }),
    );
  }
  if (typeof input.command !== "string") return true;
  const isWanted = (command: string): boolean =>
    [command, command.replace(/^(?:\w+=\S* +)+/, "")].some((text) =>
      matchesWildcard(text, pattern.replace(/:\*$/, " *")),
    );
  const line = await parseShell(input.command).catch(() => undefined);
  return line?.commands.some(isWanted) ?? true;
}
