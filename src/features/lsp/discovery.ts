import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import which from "which";
import type { Project } from "../../core/project.ts";
import { ancestors, contains } from "../../core/system/paths.ts";
import { digest } from "../../core/text.ts";
import type { Trustable } from "../../core/trust.ts";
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

/** Every installed server for a file, the best first: by priority, and then the project's own before those on PATH. */
export function candidatesFor(project: Project, servers: Server[], file: string): Candidate[] {
  const folders = ancestors(dirname(file)).filter((folder) => contains(project.root, folder));
  if (!folders.length) return [];
  const candidates = servers
    .filter((server) => handles(server, file))
    .flatMap((server) => {
      const marked = server.markers.flatMap((marker) => folders.filter((folder) => existsSync(join(folder, marker))));
      if (server.needsMarker && !marked.length) return [];
      return programsOf(server, folders, project.root).map((program) =>
        candidate(project, server, program, marked[0] ?? project.root),
      );
    });
  const priority = ({ server }: Candidate): number => server.priority ?? 0;
  return candidates.sort((a, b) => priority(b) - priority(a) || Number(b.supplied) - Number(a.supplied));
}

function programsOf({ command: [name = ""], accepts }: Server, folders: string[], root: string): string[] {
  const bins = folders.flatMap((folder) => PROJECT_BINS.map((bin) => join(folder, bin)));
  const path = [...bins, ...(process.env.PATH ?? "").split(delimiter).filter(isAbsolute)].join(delimiter);
  const found = which.sync(name.includes("/") ? resolve(root, name) : name, { path, all: true, nothrow: true }) ?? [];
  return found.filter((program) => accepts?.(program) ?? true);
}

function candidate(project: Project, server: Server, program: string, root: string): Candidate {
  const { id, extensions, markers, env = {} } = server;
  const command = [program, ...server.command.slice(1)];
  const supplied = contains(project.root, program) || contains(project.root, realpathSync(program));
  const loaded = ancestors(root)
    .filter((folder) => contains(project.root, folder))
    .flatMap((folder) => server.loads?.map((name) => join(folder, name)) ?? [])
    .filter((file) => existsSync(file));
  const kind = `language server ${id}`;
  const needs = [...(supplied ? [program] : []), ...loaded].map((file) => ({
    kind,
    file,
    content: `${command.join(" ")} (sha256 ${fingerprint(file)})`,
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
