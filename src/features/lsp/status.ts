import { contains } from "../../core/system/paths.ts";
import { configuredServers } from "./configured.ts";
import { installedFor, type LanguageServers } from "./language-servers.ts";
import { nameOf } from "./listing.ts";

/** The servers that this project's files have, and the state of each. */
export async function describeServers(servers: LanguageServers, signal: AbortSignal): Promise<string> {
  const { belay } = servers;
  const [installed, all] = await Promise.all([installedFor(belay), servers.running(signal)]);
  const running = all.filter(({ root }) => contains(belay.root, root));
  const states = new Map<string, string>();
  const place = (id: string, root: string): string => `${id} in ${nameOf(belay, root)}`;
  for (const candidate of installed) {
    const key = place(candidate.launch.id, candidate.launch.root);
    if (servers.trusts(candidate)) states.set(key, "installed");
    else if (!states.has(key)) states.set(key, "waits for the user to run `belay trust`");
  }
  for (const { id, root, pid } of running) states.set(place(id, root), `running as process ${pid}`);
  const lines = [
    ...[...states].map(([key, state]) => `${key}: ${state}`),
    ...servers.decisions.list().map(({ id, decision }) => `Installing ${id}: ${decision}`),
    ...configuredServers(belay).problems,
  ];
  if (!states.size) lines.unshift("No language server is installed for this project's files.");
  return [...lines, "For a file without a server, lsp_diagnostics says which to install."].join("\n");
}
