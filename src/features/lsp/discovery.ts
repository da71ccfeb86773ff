import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { delimiter, dirname, extname, isAbsolute, join, relative, resolve } from "node:path";
import which from "which";
import type { Project } from "../../core/project.ts";
import { ancestors, contains } from "../../core/system/paths.ts";
import type { Trustable } from "../../core/trust.ts";
import { distinctBy } from "../../core/util/distinct.ts";
import { digest } from "../../core/util/text.ts";
import { sourceFiles } from "../syntax/index.ts";
import { configuredServers } from "./configured.ts";
import type { Launch } from "./daemon/protocol.ts";
import { handles, type Server } from "./servers.ts";

const PROJECT_BINS = ["node_modules/.bin", ".venv/bin", "venv/bin", ".venv/Scripts", "venv/Scripts"];

/** An installed copy of a server, as it would serve one file. */
export interface Candidate {
  server: Server;
  launch: Launch;
  /** The project has installed it. */
  supplied: boolean;
  /** What the user must have approved before it starts. */
  needs: Trustable[];
}

const foldersUpTo = (tree: string, start: string): string[] => ancestors(start).filter((each) => contains(tree, each));

export const isTrusted = ({ trust }: Project, { needs }: Candidate): boolean =>
  needs.every((item) => trust.allows(item));

/**
 * Every installed server for a file, the best first: by priority, and then the project's own before those on PATH.
 * `tree` is the root of the project, or of the worktree that holds the file.
 */
export function candidatesFor(project: Project, servers: Server[], file: string, tree = project.root): Candidate[] {
  const folders = foldersUpTo(tree, dirname(file));
  if (!folders.length) return [];
  const candidates = servers
    .filter((server) => handles(server, file))
    .flatMap((server) => {
      const marked = server.markers.flatMap((marker) => folders.filter((folder) => existsSync(join(folder, marker))));
      if (server.needsMarker && !marked.length) return [];
      const root = marked[0] ?? tree;
      return programsOf(server, folders, tree).map((program) => candidate(project, tree, server, program, root));
    });
  const priority = ({ server }: Candidate): number => server.priority ?? 0;
  return candidates.sort((a, b) => priority(b) - priority(a) || Number(b.supplied) - Number(a.supplied));
}

/** The installed servers for any of a tree's files. */
export async function installedFor(project: Project, tree = project.root): Promise<Candidate[]> {
  const { servers } = configuredServers(project);
  const files = await sourceFiles(tree, { extensions: servers.flatMap((server) => server.extensions) });
  const oneOfEachKind = new Map(files.map((file) => [dirname(file) + extname(file), file]));
  return [...oneOfEachKind.values()].flatMap((file) => candidatesFor(project, servers, file, tree));
}

export async function serverTrustables(project: Project): Promise<Trustable[]> {
  const needs = (await installedFor(project)).flatMap((candidate) => candidate.needs);
  return [...configuredServers(project).trustables, ...distinctBy(needs, JSON.stringify)];
}

function programsOf({ command: [name = ""], accepts }: Server, folders: string[], root: string): string[] {
  const bins = folders.flatMap((folder) => PROJECT_BINS.map((bin) => join(folder, bin)));
  const path = [...bins, ...(process.env.PATH ?? "").split(delimiter).filter(isAbsolute)].join(delimiter);
  const found = which.sync(name.includes("/") ? resolve(root, name) : name, { path, all: true, nothrow: true }) ?? [];
  return found.filter((program) => accepts?.(program) ?? true);
}

function candidate(project: Project, tree: string, server: Server, program: string, root: string): Candidate {
  const { id, extensions, markers, env = {} } = server;
  const command = [program, ...server.command.slice(1)];
  const supplied = [program, realpathSync(program)].some(
    (path) => contains(tree, path) || contains(project.root, path),
  );
  const loaded = foldersUpTo(tree, root)
    .flatMap((folder) => server.loads?.map((name) => join(folder, name)) ?? [])
    .filter((file) => existsSync(file));
  const kind = `language server ${id}`;
  // These name no worktree, so that what is trusted in the project is trusted in a true copy of it.
  const needs = [...(supplied ? [program] : []), ...loaded].map((file) => ({
    kind,
    file: contains(tree, file) ? join(project.root, relative(tree, file)) : file,
    content: `${server.command.join(" ")} (sha256 ${fingerprint(file)})`,
  }));
  if (server.runsProjectCode && !supplied)
    needs.push({ kind, file: project.root, content: `${server.command.join(" ")} (runs this project's code)` });
  const initialization = { ...server.settingsFor?.(root), ...server.initialization };
  return { server, supplied, needs, launch: { id, root, command, env, extensions, markers, initialization } };
}

const fingerprints = new Map<string, string>();

/** Covers the manifest of the file's package too, since a launcher script stays the same from version to version. */
function fingerprint(file: string): string {
  const parts = [file, join(realpathSync(file), "../../package.json")].filter((part) => existsSync(part));
  const key = parts.map((part) => `${part} ${statSync(part).ctimeMs}`).join();
  if (!fingerprints.has(key)) fingerprints.set(key, digest(Buffer.concat(parts.map((part) => readFileSync(part)))));
  return fingerprints.get(key) as string;
}
