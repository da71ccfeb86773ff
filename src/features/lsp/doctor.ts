import { existsSync } from "node:fs";
import { extname, join } from "node:path";
import type { Finding } from "../../core/feature.ts";
import type { Project } from "../../core/project.ts";
import { sourceFiles } from "../syntax/index.ts";
import { configuredServers } from "./configured.ts";
import { candidatesFor } from "./discovery.ts";
import { handles, SERVERS, type Server } from "./servers.ts";

export async function doctor(project: Project): Promise<Finding[]> {
  const { servers, problems } = configuredServers(project);
  const isMissing = (server: Server): boolean =>
    !candidatesFor(project, [{ ...server, needsMarker: false }], join(project.root, `a${server.extensions[0]}`)).length;
  const usersOwn = servers.filter(({ id, command }) => command !== SERVERS.find((known) => known.id === id)?.command);
  return [
    ...problems
      .filter((problem) => !problem.includes("`belay trust`"))
      .map((problem) => ({ problem, fix: "Correct its entry under `lsp`." })),
    ...usersOwn.filter(isMissing).map(({ id, command }) => ({
      problem: `The language server "${id}" cannot start: there is no program ${command[0]}.`,
      fix: `Install it, or correct lsp.${id}.command.`,
    })),
    ...(await unserved(project, servers)),
  ];
}

/** The project's main languages, those with a manifest at its root, that have no server. */
async function unserved(project: Project, servers: Server[]): Promise<Finding[]> {
  const wanted = servers.filter(
    ({ install, linter, markers }) =>
      install && !linter && markers.some((name) => existsSync(join(project.root, name))),
  );
  if (!wanted.length) return [];
  const files = await sourceFiles(project.root, { extensions: wanted.flatMap(({ extensions }) => extensions) });
  const missing = new Map<Server, string>();
  for (const [extension, file] of new Map(files.map((file) => [extname(file), file]))) {
    const server = wanted.find((candidate) => handles(candidate, file));
    if (server && !candidatesFor(project, servers, file).length) missing.set(server, extension);
  }
  return [...missing].map(([{ install }, extension]) => ({
    problem: `No language server is installed for ${extension} files, so edits to them get no diagnostics.`,
    fix: `Install one: ${install}`,
    warning: true,
  }));
}
