import type { Belay } from "../../core/belay.ts";
import type { FileChange } from "../../core/events.ts";
import type { Hook } from "../../core/feature.ts";
import { perSession } from "../../core/session.ts";
import { realPath } from "../../core/system/files.ts";
import { count } from "../../core/util/text.ts";
import { formatHits } from "../edit/index.ts";
import { Backlog } from "./backlog.ts";
import { LanguageServers } from "./language-servers.ts";
import { dependents, newErrors } from "./new-errors.ts";
import { messageText, type Problem } from "./text.ts";

const MAX_ERRORS = 20;
/** An edit waits no longer than this for other files than its own, or for a server that is known to be slow. */
const BRIEF_WAIT_MS = 700;

/** One session's checks: of the files that it changed, and of those that depend on them. */
class Checks {
  /** The files that the host has let this session see, whose lines may be shown. */
  readonly seen = new Set<string>();
  private readonly own: Backlog;
  private readonly others: Backlog;
  /** The files whose own check covers all that `others` is waiting to report on. */
  private covered = new Set<string>();
  private overdue = false;

  constructor(
    readonly servers: LanguageServers,
    private readonly waitMs: number,
  ) {
    this.own = new Backlog((changed, signal) => newErrors(servers, changed, [...changed.keys()], signal));
    this.others = new Backlog(async (changed, signal) => {
      const [files] = await Promise.all([dependents(servers, changed, this.covered), this.own.done]);
      return newErrors(servers, changed, files, signal);
    });
  }

  /** What to tell the model after a tool call that made `changes`, and whose result is `output`. */
  async report(changes: FileChange[], output: string): Promise<string | undefined> {
    const { belay, session } = this.servers;
    const late = this.own.files.length + this.others.files.length > 0;
    const { overdue } = this;
    const briefMs = changes.length ? Math.min(BRIEF_WAIT_MS, this.waitMs) : 0;
    const start = Date.now();
    if (changes.length) {
      if (!this.others.files.length) this.covered = new Set(changes.map(({ path }) => path));
      this.own.add(changes);
      this.others.add(changes);
    }
    const files = this.own.files.map((file) => belay.nameFor(session, file)).join(", ");
    const own = await this.own.take(start + (changes.length && !overdue ? this.waitMs : briefMs));
    const others = await this.others.take(own?.failures.length ? 0 : start + briefMs);
    this.overdue = this.own.files.length > 0;

    const lines = [...new Set(own?.failures)].map((reason) => `Diagnostics for ${files} are unavailable: ${reason}`);
    if (own?.failures.length) this.others.clear();
    else lines.push(...(others?.failures ?? []).map((reason) => `Files that use the change are unchecked: ${reason}`));
    if (changes.length && this.overdue)
      lines.push(`${files}: unchecked, as the wait for diagnostics timed out. They will come with a later result.`);
    if (own && overdue && !own.errors.length && !own.failures.length) lines.push(`${files}: no new errors.`);
    const errors = [...(own?.errors ?? []), ...(others?.errors ?? [])].filter((error) => !repeats(output, error));
    if (errors.length) {
      lines.push(`${late ? "Your recent changes" : "This change"} introduced ${count(errors.length, "error")}:`);
      lines.push(formatHits(belay, session, errors, this.seen, MAX_ERRORS));
    }
    return lines.join("\n") || undefined;
  }

  stop(): void {
    this.own.clear();
    this.others.clear();
  }
}

/** Whether the host's own language server has put this error into the result already. */
function repeats(output: string, { diagnostic, line }: Problem): boolean {
  const [message = ""] = messageText(diagnostic).split("\n");
  const place = new RegExp(`\\b${line}:\\d`);
  return output.split("\n").some((row) => row.includes(message) && place.test(row));
}

export function diagnosticsHook(belay: Belay, waitMs: number): { hook: Hook; dispose(): void } {
  const disposed = new AbortController();
  const checks = perSession((session) => new Checks(new LanguageServers(belay, session), waitMs));
  const hook: Hook = {
    name: "lsp-diagnostics",
    async afterTool({ session, call, output, changes }) {
      const { servers, seen } = checks(session);
      const served = changes
        .map((change) => ({ ...change, path: realPath(change.path) }))
        .filter(({ path }) => servers.serving(path).length);
      for (const { path } of served) seen.add(path);
      for (const file of ["read", "shell"].includes(call.kind) ? call.paths.map(realPath) : []) {
        if (call.kind === "read") seen.add(file);
        // A server that cannot start is reported when it is needed.
        for (const launch of servers.serving(file))
          servers.run(launch, { kind: "warm", file }, disposed.signal).catch(() => {});
      }
      return { context: await checks(session).report(served, output) };
    },
    prompt: async ({ session }) => ({ context: await checks(session).report([], "") }),
    deleted: ({ session }) => checks(session).stop(),
  };
  const dispose = (): void => {
    disposed.abort();
    for (const session of belay.sessions.values()) checks(session).stop();
  };
  return { hook, dispose };
}
