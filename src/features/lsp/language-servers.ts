import type { Belay } from "../../core/belay.ts";
import type { Session } from "../../core/session.ts";
import { unsupervisedEnv } from "../../core/system/processes.ts";
import { distinctBy } from "../../core/util/distinct.ts";
import { digest } from "../../core/util/text.ts";
import { configuredServers } from "./configured.ts";
import { askDaemon } from "./daemon/client.ts";
import type { Launch, Task } from "./daemon/protocol.ts";
import { type Candidate, candidatesFor, isTrusted } from "./discovery.ts";
import { installAdvice } from "./installing.ts";
import { lspSettings } from "./settings.ts";

/** Chooses the servers for the files of a session's tree, and gives them jobs through the daemon. */
export class LanguageServers {
  constructor(
    readonly belay: Belay,
    readonly session: Session,
  ) {}

  /** The servers that may start for a file: the language's main one, and then its linters. */
  serving(file: string): Launch[] {
    const candidates = this.installed(file);
    // All main servers have one role, and each linter has its own.
    const role = ({ server }: Candidate): string => (server.linter ? server.id : "");
    const trusted = candidates.filter((candidate) => isTrusted(this.belay, candidate));
    const chosen = distinctBy(trusted, role).sort((a, b) => Number(role(a) !== "") - Number(role(b) !== ""));
    const waiting = candidates.find((candidate) => !chosen.map(role).includes(role(candidate)));
    if (waiting) this.tellOnce(waiting);
    return chosen.map(({ launch }) => launch);
  }

  /** Why no server serves a file, and what would change that. */
  whyNone(file: string): string {
    const [waiting] = this.installed(file);
    return waiting
      ? `The ${waiting.server.id} language server waits for the user to run \`belay trust\`.`
      : installAdvice(this.belay, file);
  }

  run<Result>(launch: Launch, task: Task, signal: AbortSignal): Promise<Result> {
    const { idle_seconds, timeout_seconds } = this.belay.config.read(lspSettings).language_servers;
    const limits = { idleMs: idle_seconds * 1000, timeoutMs: timeout_seconds * 1000 };
    return askDaemon(this.belay.store, { ...task, ...limits, launch, env: unsupervisedEnv() }, signal);
  }

  private installed(file: string): Candidate[] {
    const { belay, session } = this;
    const { servers, problems } = configuredServers(belay);
    for (const problem of problems) belay.warn(problem, session);
    return candidatesFor(belay, servers, file, belay.rootOf(session));
  }

  private tellOnce({ server, needs }: Candidate): void {
    const told = this.belay.store.records<boolean>("lsp-told");
    const id = digest(JSON.stringify(needs));
    if (told.get(id)) return;
    told.put(id, this.belay.root, true);
    const notice = `The ${server.id} language server would run this project's code. \`belay trust\` allows it.`;
    this.belay.notify(this.session, notice);
  }
}
