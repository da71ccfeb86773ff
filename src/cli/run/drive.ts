import { withinLimit } from "../../core/dispatcher.ts";
import type { Outcome } from "../../core/events.ts";
import { handOffId } from "../../core/hand-off.ts";
import type { Project } from "../../core/project.ts";
import { type ModelRef, parseModel } from "../../core/session.ts";
import type { JournalEntry } from "../../core/store/journal.ts";
import { log } from "../../core/system/log.ts";
import { clip, messageOf } from "../../core/util/text.ts";
import { agentSettings } from "../../features/agents/index.ts";
import { limitRun } from "../../features/budgets/index.ts";
import { Goals, goalSettings, handoverPrompt, isUnfinished, RESUME_PROMPT } from "../../features/goal/index.ts";
import { type Connection, type HostDriver, type Spending, UsageError } from "../../hosts/driver.ts";
import type { RunOptions } from "./options.ts";
import type { Progress } from "./progress.ts";

const ABORT_LIMIT_MS = 2000;
const NOT_RUNNING = "Belay is not running in this host, or has another state folder. See `belay install`.";

/** What happened in one run. */
export interface RunRecord {
  sessionId?: string;
  outcome: Outcome;
  entries: JournalEntry[];
  /** The permission prompts that were turned down. */
  refused: string[];
  spent?: Spending;
}

export const failure = (reason: string): Outcome => ({ status: "failed", reason, reply: "" });

export const hostOf = (project: Project, sessionId?: string): string =>
  (sessionId && project.hostOf(sessionId)) || "opencode";

export function modelNamed(driver: HostDriver, name?: string): ModelRef | undefined {
  if (!name) return undefined;
  const model = parseModel(name) ?? (driver.bareModels ? { provider: "", id: name } : undefined);
  if (!model) throw new UsageError(`--model takes provider/id, not "${name}".`);
  return model;
}

/** How the run ends, if this entry of the journal ends it. */
function outcomeIn({ type, data }: JournalEntry, message: string): Outcome | undefined {
  if (type === "settled") return data;
  if (type !== "command" || !message.startsWith("/")) return undefined;
  return { status: data.failed ? "failed" : "done", reason: data.notice, reply: data.notice };
}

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

  // The verdict comes through the store, so without one the run would wait for ever.
  function checkStore(): void {
    try {
      project.store.probe();
    } catch (error) {
      finish(failure(messageOf(error)));
    }
  }
  const stopListening = project.store.listen("fault", () => {
    checkStore();
    finish(failure(`Belay cannot use its store ${project.store.file} from inside the host. Its log says why.`));
  });

  async function start(): Promise<Outcome> {
    project.store.probe();
    const left =
      options.sessionId && hostOf(project, options.sessionId) !== driver.name && goals.get(options.sessionId);
    const handed = left && isUnfinished(left) ? left : undefined;
    const resumed = handed ? undefined : options.sessionId;
    const history = resumed ? project.journal.read(resumed) : [];
    const sinceStart = (): JournalEntry[] => project.journal.read(record.sessionId ?? "", history.at(-1)?.seq);
    const endsRun = (entry: JournalEntry): Outcome | undefined =>
      entry.session === record.sessionId ? outcomeIn(entry, message) : undefined;
    // Without Belay in the host, the agent would work with no guard, budget or check.
    const requireBelay = (error?: string): void => {
      checkStore();
      if (!sinceStart().length) finish(failure(error ?? NOT_RUNNING));
    };
    connection = await driver.launch({
      ...options,
      directory: project.directory,
      defaultAgent: project.config.read(agentSettings).default_run_agent,
      approve({ action, resources, isEdit }) {
        if (options.allow === "all" || (options.allow === "edits" && isEdit)) return true;
        record.refused.push(`${action} ${resources.join(", ")}`);
        progress.say(`refused: ${record.refused.at(-1)}`);
        return false;
      },
      onTurnStart: requireBelay,
      onTurnEnd: requireBelay,
      onLost(reason) {
        // Belay's verdict may be stored and not yet seen here.
        if (!sinceStart().some(endsRun)) finish(failure(reason));
      },
    });
    if (signal.aborted) return connection.close().then(() => finished);
    const earlier = history.findLast((entry) => entry.type === "prompt" && entry.session === resumed);
    const worker = {
      agent: options.agent ?? (earlier?.type === "prompt" ? earlier.data.agent : undefined),
      model: modelNamed(driver, options.model),
    };
    const id = await connection.open({ id: resumed, title: clip(handed?.objective ?? message, 60), ...worker });
    // A run that was stopped while its host started must not go on to prompt it.
    if (signal.aborted) return finished;
    project.claimRun(id);
    limitRun(project, id, options);
    project.noteHost(id, driver.name);
    record.sessionId = id;
    progress.say(`session ${id}`);

    unfollow = project.journal.follow(id, (entry) => {
      record.entries.push(entry);
      progress.show(entry, id);
      const outcome = endsRun(entry);
      if (outcome) finish(outcome);
    });

    const hasChecks = options.check?.length || project.config.read(goalSettings).checks.length;
    if (handed) goals.handOver(handed.sessionId, id);
    if (isUnfinished(goals.get(id))) goals.resume(id, options.check);
    // The project's checks are for the goal of the worker's parent.
    else if (hasChecks && !handOffId()) goals.start(id, message, options.check);
    const text = handed ? `${handoverPrompt(handed)}\n\n${message}`.trim() : message || RESUME_PROMPT;
    await connection.prompt({ text, ...worker });
    return finished;
  }

  try {
    const outcome = await Promise.race([finished, start()]);
    if (record.sessionId && goals.running(record.sessionId)) goals.end(record.sessionId, "paused", outcome.reason);
    if ((signal.aborted || outcome.reason === NOT_RUNNING) && connection && record.sessionId) {
      await withinLimit(connection.abort(), ABORT_LIMIT_MS).catch((error) => log("Cannot abort the session", error));
    }
    await connection?.close();
    const spent = connection?.spent?.();
    connection = undefined;
    return { ...record, outcome, spent };
  } catch (error) {
    if (error instanceof UsageError) throw error;
    return { ...record, outcome: failure(messageOf(error)) };
  } finally {
    stopListening();
    unfollow();
    await connection?.close();
  }
}
