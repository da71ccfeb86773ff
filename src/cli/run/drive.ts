import { withinLimit } from "../../core/dispatcher.ts";
import type { Outcome } from "../../core/events.ts";
import type { Project } from "../../core/project.ts";
import { parseModel } from "../../core/session.ts";
import type { JournalEntry } from "../../core/store/journal.ts";
import { log } from "../../core/system/log.ts";
import { clip, messageOf } from "../../core/text.ts";
import { Goals, goalSettings, isUnfinished, RESUME_PROMPT } from "../../features/goal/index.ts";
import { type Connection, type HostDriver, UsageError } from "../../hosts/driver.ts";
import type { Progress } from "./progress.ts";

const ABORT_LIMIT_MS = 2000;

export interface RunOptions {
  directory: string;
  host: string;
  agent?: string;
  model?: string;
  check?: string[];
  allow?: "edits" | "all";
  sessionId?: string;
  attach?: string;
  port?: number;
  timeout?: number;
  onComplete?: string;
  json?: boolean;
  verbose?: boolean;
  timestamp: boolean;
}

/** What happened in one run. */
export interface RunRecord {
  sessionId?: string;
  outcome: Outcome;
  entries: JournalEntry[];
  /** The permission prompts that were turned down. */
  refused: string[];
}

export const failure = (reason: string): Outcome => ({ status: "failed", reason, reply: "" });

/** Starts a host, sends the message and follows Belay's journal until the session rests or `signal` aborts. */
export async function drive(
  { project, driver, progress }: { project: Project; driver: HostDriver; progress: Progress },
  message: string,
  options: RunOptions,
  signal: AbortSignal,
): Promise<RunRecord> {
  const record: Omit<RunRecord, "outcome"> = { entries: [], refused: [] };
  const goals = new Goals(project);
  let connection: Connection | undefined;
  let unfollow = (): void => {};
  let finish: (outcome: Outcome) => void;
  const finished = new Promise<Outcome>((resolve) => {
    finish = resolve;
  });
  signal.addEventListener("abort", () => finish({ status: "aborted", reason: signal.reason, reply: "" }));

  async function start(): Promise<Outcome> {
    let firstSeq = Number.POSITIVE_INFINITY;
    connection = await driver.launch({
      ...options,
      directory: project.directory,
      approve({ action, resources, isEdit }) {
        if (options.allow === "all" || (options.allow === "edits" && isEdit)) return true;
        record.refused.push(`${action} ${resources.join(", ")}`);
        progress.say(`refused: ${record.refused.at(-1)}`);
        return false;
      },
      onTurnEnd(error) {
        if (project.journal.read(record.sessionId ?? "", firstSeq).length) return;
        finish(
          failure(error ?? "Belay is not running in this host, or has another state folder. See `belay install`."),
        );
      },
      onLost: (reason) => finish(failure(reason)),
    });
    const id = await connection.open({ id: options.sessionId, title: clip(message, 60) });
    project.claimRun(id);
    record.sessionId = id;
    progress.say(`session ${id}`);

    const history = project.journal.read(id);
    firstSeq = history.at(-1)?.seq ?? 0;
    const earlier = history.findLast((entry) => entry.type === "prompt" && entry.session === id);
    const earlierAgent = earlier?.type === "prompt" ? earlier.data.agent : undefined;
    unfollow = project.journal.follow(id, (entry) => {
      record.entries.push(entry);
      progress.show(entry, id);
      if (entry.type === "settled" && entry.session === id) finish(entry.data);
      if (entry.type === "command" && entry.session === id && message.startsWith("/")) {
        finish({ status: entry.data.failed ? "failed" : "done", reason: entry.data.notice, reply: entry.data.notice });
      }
    });

    const hasChecks = options.check?.length || project.config.read(goalSettings).checks.length;
    if (isUnfinished(goals.get(id))) goals.resume(id, options.check);
    else if (hasChecks) goals.start(id, message, options.check);
    await connection.prompt({
      text: message || RESUME_PROMPT,
      agent: options.agent ?? earlierAgent ?? process.env.OPENCODE_DEFAULT_AGENT,
      model: options.model ? parseModel(options.model) : undefined,
    });
    return finished;
  }

  try {
    const outcome = await Promise.race([finished, start()]);
    if (record.sessionId && goals.running(record.sessionId)) goals.end(record.sessionId, "paused", outcome.reason);
    if (signal.aborted && connection && record.sessionId) {
      await withinLimit(connection.abort(), ABORT_LIMIT_MS).catch((error) => log("Cannot abort the session", error));
    }
    return { ...record, outcome };
  } catch (error) {
    if (error instanceof UsageError) throw error;
    return { ...record, outcome: failure(messageOf(error)) };
  } finally {
    unfollow();
    await connection?.close();
  }
}
