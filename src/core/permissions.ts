import { statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, resolve, sep } from "node:path";
import { type ToolCall, writesFiles } from "./events.ts";
import type { PermissionRule } from "./feature.ts";
import type { Project } from "./project.ts";
import { contains } from "./system/paths.ts";
import { parseShell } from "./system/shell-syntax.ts";
import type { PermissionRequest } from "./tools/tool.ts";
import { matchesWildcard } from "./util/text.ts";

export interface Ask {
  action: string;
  resources: string[];
  /** What an answer of "always" approves. */
  always: string[];
  metadata: Record<string, unknown>;
}

/** Where hosts differ. Belay's own rules are in OpenCode's terms. */
export interface Dialect {
  shellAction: string;
  /** How rules name a file. */
  resource(path: string): string;
}

/** The questions that OpenCode's own tools would put to its permission rules for the same act, in order. */
export async function asksFor(request: PermissionRequest, project: Project, dialect: Dialect): Promise<Ask[]> {
  if (request.kind === "server") return [];
  if (request.kind === "tool") {
    return [{ action: request.name, resources: [request.pattern ?? "*"], always: ["*"], metadata: {} }];
  }
  if (request.kind === "shell") {
    const { commands, operands } = await parseShell(request.command);
    const paths = operands
      .map((operand) => resolve(project.directory, operand.replace(/^(?:~|\$HOME|\$\{HOME\})(?=\/|$)/, homedir())))
      .filter((path) => !path.startsWith(resolve("/dev") + sep));
    const resources = commands.length ? commands : [request.command];
    const ask = { action: dialect.shellAction, resources, always: resources, metadata: { command: request.command } };
    return [...outsideAsks(paths, project), ask];
  }
  const metadata = { filepath: request.path, ...(request.kind === "edit" && { diff: request.diff }) };
  const ask = { action: request.kind, resources: [dialect.resource(request.path)], always: ["*"], metadata };
  return [...outsideAsks([request.path], project), ask];
}

export const slashed = (from: string, path: string): string => relative(from, path).replaceAll("\\", "/") || ".";

function outsideAsks(paths: string[], project: Project): Ask[] {
  return paths
    .filter((path) => !contains(project.root, path))
    .map((filepath) => {
      const parentDir = statSync(filepath, { throwIfNoEntry: false })?.isDirectory() ? filepath : dirname(filepath);
      const resources = [join(parentDir, "*")];
      return { action: "external_directory", resources, always: resources, metadata: { filepath, parentDir } };
    });
}

/** What a call to one of the host's own tools would have to be permitted. */
export function requestsOf(call: ToolCall): PermissionRequest[] {
  const { kind, name, paths, command = "" } = call;
  if (writesFiles(call)) return paths.map((path) => ({ kind: "edit", path, diff: "" }));
  const reads = paths.map((path): PermissionRequest => ({ kind: "read", path }));
  if (kind === "shell") return [{ kind, command }, ...reads];
  return kind === "read" ? reads : [{ kind: "tool", name: name.toLowerCase() }, ...reads];
}

/** What each list of rules says, if anything. A rule may name a file from the project's root or in full. */
export const effectsOf = (lists: PermissionRule[][], action: string, ...names: string[]): (string | undefined)[] =>
  lists.map(
    (rules) =>
      rules.findLast(
        (rule) => matchesWildcard(action, rule.action) && names.some((name) => matchesWildcard(name, rule.pattern)),
      )?.effect,
  );

/** The parts of a request that some list of rules denies or asks about, where no host applies those rules. */
export async function judge(
  request: PermissionRequest,
  project: Project,
  lists: PermissionRule[][],
): Promise<{ action: string; what: string; denied: boolean }[]> {
  const asks = await asksFor(request, project, {
    shellAction: "bash",
    resource: (path) => slashed(project.root, path),
  });
  return asks.flatMap(({ action, resources }) => {
    const inFull = "path" in request && action === request.kind ? [request.path] : [];
    const effects = resources.flatMap((resource) => effectsOf(lists, action, resource, ...inFull));
    const denied = effects.includes("deny");
    return denied || effects.includes("ask") ? { action, what: resources.join(", "), denied } : [];
  });
}
