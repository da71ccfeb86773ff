import { contains } from "../../core/system/paths.ts";
import type { FileAccess } from "../edit/index.ts";
import { configuredServers } from "./configured.ts";
import { runningServers } from "./daemon/client.ts";
import { installedFor, isTrusted } from "./discovery.ts";
import { installDecisions } from "./installing.ts";

/** The servers that the project's files have, and the state of each. */
export async function describeServers(access: FileAccess): Promise<string> {
  const { belay, root, context } = access;
  const [installed, running] = await Promise.all([
    installedFor(belay, root),
    runningServers(belay.store, context.signal),
  ]);
  const states = new Map<string, string>();
  const place = (server: { id: string; root: string }): string => `${server.id} in ${access.nameOf(server.root)}`;
  for (const candidate of installed) {
    const key = place(candidate.launch);
    if (isTrusted(belay, candidate)) states.set(key, "installed");
    else if (!states.has(key)) states.set(key, "waits for the user to run `belay trust`");
  }
  for (const server of running) {
    if (contains(root, server.root)) states.set(place(server), `running as process ${server.pid}`);
  }
  const decisions = installDecisions(belay).list();
  const lines = [
    ...[...states].map(([key, state]) => `${key}: ${state}`),
    ...decisions.map(({ id, decision }) => `Installing ${id}: ${decision}`),
    ...configuredServers(belay).problems,
  ];
  if (!states.size) lines.unshift("No language server is installed for this project's files.");
  return [...lines, "For a file without a server, lsp_diagnostics says which to install."].join("\n");
}
