import { basename, dirname, extname } from "node:path";
import type { Diagnostic } from "vscode-languageserver-protocol";
import type { Belay } from "../../core/belay.ts";
import type { Project } from "../../core/project.ts";
import type { Session } from "../../core/session.ts";
import type { Records } from "../../core/store/store.ts";
import { unsupervisedEnv } from "../../core/system/processes.ts";
import { digest } from "../../core/text.ts";
import type { Trustable } from "../../core/trust.ts";
import { sourceFiles } from "../syntax/index.ts";
import { configuredServers } from "./configured.ts";
import { DaemonClient } from "./daemon/client.ts";
import type { Job, Launch, Running, Task } from "./daemon/protocol.ts";
import { type Candidate, candidatesFor } from "./discovery.ts";
import { handles } from "./servers.ts";
import { lspSettings } from "./settings.ts";

interface InstallDecision {
  id: string;
  decision: "allowed" | "declined";
}

type Files = Pick<Job, "files" | "texts" | "mayRecall">;

/** Chooses the servers for a project's files, and puts questions to them through the daemon. */
export class LanguageServers {
  private readonly daemon: DaemonClient;

  constructor(readonly belay: Belay) {
    this.daemon = new DaemonClient(belay.store);
  }

  get decisions(): Records<InstallDecision> {
    return this.belay.store.records<InstallDecision>("lsp-install");
  }

  /** The servers that may start for a file: the language's main one, and then its linters. */
  serving(file: string, session: Session): Launch[] {
    const { servers, problems } = configuredServers(this.belay);
    for (const problem of problems) this.belay.warn(problem, session);
    const candidates = candidatesFor(this.belay, servers, file);
    const chosen = new Map<string, Launch>();
    const role = ({ server }: Candidate): string => (server.linter ? server.id : "");
    for (const candidate of candidates.toSorted((a, b) => Number(role(a) !== "") - Number(role(b) !== ""))) {
      if (!chosen.has(role(candidate)) && this.trusts(candidate)) chosen.set(role(candidate), candidate.launch);
    }
    const waiting = candidates.find((candidate) => !chosen.has(role(candidate)));
    if (waiting) this.tellOnce(waiting, session);
    return [...chosen.values()];
  }

  /** Why no server serves a file, and what would change that. */
  whyNone(file: string): string {
    const { servers } = configuredServers(this.belay);
    const name = `${extname(file) || basename(file)} files`;
    const [installed] = candidatesFor(this.belay, servers, file);
    if (installed) return `The ${installed.server.id} language server waits for the user to run \`belay trust\`.`;
    const missing = servers.filter((server) => handles(server, file) && !server.needsMarker);
    if (!missing.length) return `No language server is known for ${name}. The \`lsp\` setting adds one.`;
    const none = `No language server is installed for ${name}.`;
    const decided = missing.flatMap(({ id, install }) => ({ id, install, ...this.decisions.get(id) }));
    const allowed = decided.find(({ decision }) => decision === "allowed");
    if (allowed) return `${none} The user allows installing ${allowed.id}: ${allowed.install ?? "see its manual"}`;
    if (decided.some(({ decision }) => decision)) return `${none} The user declined one, so do not install or ask.`;
    const choices = decided.map(({ id, install }) => (install ? `${id} (${install})` : id)).join(" or ");
    return `${none} Ask the user before installing ${choices}, and record the answer with lsp_install_decision.`;
  }

  trusts({ needs }: Candidate): boolean {
    return needs.every((item) => this.belay.trust.allows(item));
  }

  warm(launch: Launch, file: string, signal: AbortSignal): Promise<void> {
    return this.ask(launch, { kind: "warm", files: [file] }, signal);
  }

  /** One report for each file. */
  diagnose(launch: Launch, files: Files, signal: AbortSignal): Promise<Diagnostic[][]> {
    return this.ask(launch, { kind: "diagnose", ...files }, signal);
  }

  /** Sends a request of the protocol, with `files` open. */
  request<Result>(
    launch: Launch,
    files: string[],
    method: string,
    params: object,
    signal: AbortSignal,
  ): Promise<Result | null> {
    return this.ask(launch, { kind: "request", files, method, params }, signal);
  }

  async running(signal: AbortSignal): Promise<Running[]> {
    return this.daemon.running ? this.daemon.ask({ kind: "status" }, signal) : [];
  }

  private ask<Result>(launch: Launch, task: Task & Files, signal: AbortSignal): Promise<Result> {
    const { idle_seconds, timeout_seconds } = this.belay.config.read(lspSettings).language_servers;
    const limits = { idleMs: idle_seconds * 1000, timeoutMs: timeout_seconds * 1000 };
    return this.daemon.ask({ ...task, ...limits, launch, env: unsupervisedEnv() }, signal);
  }

  private tellOnce({ server, needs }: Candidate, session: Session): void {
    const told = this.belay.store.records<boolean>("lsp-told");
    const id = digest(JSON.stringify(needs));
    if (told.get(id)) return;
    told.put(id, this.belay.root, true);
    this.belay.notify(
      session,
      `The ${server.id} language server would run this project's code. \`belay trust\` allows it.`,
    );
  }
}

/** The installed servers for any of a project's files. */
export async function installedFor(project: Project): Promise<Candidate[]> {
  const { servers } = configuredServers(project);
  const files = await sourceFiles(project.root, { extensions: servers.flatMap((server) => server.extensions) });
  const oneOfEachKind = new Map(files.map((file) => [dirname(file) + extname(file), file]));
  const candidates = [...oneOfEachKind.values()].flatMap((file) => candidatesFor(project, servers, file));
  return [...new Map(candidates.map((candidate) => [JSON.stringify(candidate.launch), candidate])).values()];
}

export async function serverTrustables(project: Project): Promise<Trustable[]> {
  const needs = (await installedFor(project)).flatMap((candidate) => candidate.needs);
  const distinct = new Map(needs.map((item) => [JSON.stringify(item), item]));
  return [...configuredServers(project).trustables, ...distinct.values()];
}
