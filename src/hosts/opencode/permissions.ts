import { statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, resolve, sep } from "node:path";
import type { Project } from "../../core/project.ts";
import { contains } from "../../core/system/paths.ts";
import { parseShell } from "../../core/system/shell-syntax.ts";
import type { PermissionRequest } from "../../core/tools/tool.ts";

export interface Ask {
  action: string;
  resources: string[];
  /** What an answer of "always" approves. */
  always: string[];
  metadata: Record<string, unknown>;
}

/** Where the two versions differ. */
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
