import { basename, extname } from "node:path";
import type { Project } from "../../core/project.ts";
import type { Records } from "../../core/store/store.ts";
import { suggest } from "../../core/util/text.ts";
import { configuredServers } from "./configured.ts";
import { handles } from "./servers.ts";

interface Decision {
  id: string;
  decision: "allowed" | "declined";
}

/** The user's answers on installing servers, which hold for all projects. */
export const installDecisions = ({ store }: Project): Records<Decision> => store.records("lsp-install");

/** What the model should do about a file for which no server is installed. */
export function installAdvice(project: Project, file: string): string {
  const name = `${extname(file) || basename(file)} files`;
  const missing = configuredServers(project).servers.filter((server) => handles(server, file) && !server.needsMarker);
  if (!missing.length) return `No language server is known for ${name}. The \`lsp\` setting adds one.`;
  const none = `No language server is installed for ${name}.`;
  const decided = missing.map(({ id, install }) => ({ id, install, ...installDecisions(project).get(id) }));
  const allowed = decided.find(({ decision }) => decision === "allowed");
  if (allowed) return `${none} The user allows installing ${allowed.id}: ${allowed.install ?? "see its manual"}`;
  if (decided.some(({ decision }) => decision)) return `${none} The user declined one, so do not install or ask.`;
  const choices = decided.map(({ id, install }) => (install ? `${id} (${install})` : id)).join(" or ");
  return `${none} Ask the user before installing ${choices}, and record the answer with lsp_install_decision.`;
}

export function recordDecision(project: Project, { id, decision }: Decision): string {
  const known = new Map(configuredServers(project).servers.map((server) => [server.id, server]));
  if (!known.has(id)) throw new Error(`There is no server "${id}". ${suggest(id, [...known.keys()])}`);
  installDecisions(project).put(id, "", { id, decision });
  return decision === "allowed"
    ? `Remembered. To install: ${known.get(id)?.install ?? "see its manual"}`
    : "Remembered. Do not ask again.";
}
