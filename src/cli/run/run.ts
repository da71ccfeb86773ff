import { text } from "node:stream/consumers";
import { type Command, Option } from "commander";
import { coreSettings } from "../../core/config/schema.ts";
import type { Project } from "../../core/project.ts";
import { runShell } from "../../core/system/processes.ts";
import { printable } from "../../core/util/text.ts";
import { describeGoal, type Goal, Goals, isUnfinished } from "../../features/goal/index.ts";
import { reportOnPlan } from "../../features/plans/index.ts";
import { UsageError } from "../../hosts/driver.ts";
import { driverNamed } from "../../hosts/index.ts";
import { openProject } from "../open-project.ts";
import { examples, wholeNumber } from "../options.ts";
import { onInterrupt, print } from "../terminal.ts";
import { bestOf, type Work } from "./attempts.ts";
import { drive, failure, hostOf, modelNamed, type RunRecord } from "./drive.ts";
import { type RunOptions, withRunOptions } from "./options.ts";
import { Progress } from "./progress.ts";
import { type RunResult, resultOf } from "./result.ts";

const MAX_ATTEMPTS = 16;
const EXIT_INTERRUPTED = 130;
const INTERRUPTED = "Interrupted.";
const ON_COMPLETE_LIMIT_MS = 600_000;

export default function define(command: Command): void {
  withRunOptions(command)
    .argument("[message...]", "the task; read from stdin if left out")
    .addOption(
      new Option("--attempts <number>", "try it in this many worktrees, and keep the first that passes")
        .argParser(wholeNumber(1, MAX_ATTEMPTS))
        .conflicts(["sessionId", "port"]),
    )
    .action(run);
  examples(command, 'run --check "npm test" "fix the failing test"', "run --allow edits --json < task.md");
}

export async function run(words: string[], options: RunOptions & { attempts?: number }): Promise<never> {
  const startedAt = Date.now();
  const project = openProject(options.directory);
  const driver = driverNamed(options.host ?? hostOf(project, options.sessionId));
  const goals = new Goals(project);
  const resumes = options.sessionId !== undefined && isUnfinished(goals.get(options.sessionId));
  const fromStdin = words.join() === "-" || (!words.length && !resumes && !process.stdin.isTTY);
  const message = (fromStdin ? await text(process.stdin) : words.join(" ")).trim();
  if (!message && !resumes) throw new UsageError("Give a message, as an argument or on stdin.");
  validate(project, options);
  modelNamed(driver, options.model);

  const stop = new AbortController();
  const restoreSignals = onInterrupt(() => stop.abort(INTERRUPTED));
  const { timeout } = options;
  if (timeout) setTimeout(() => stop.abort(`Timed out after ${timeout / 1000} s.`), timeout);

  const goalOf = (where: Project, sessionId?: string | null): Goal | undefined => {
    const stored = sessionId ? new Goals(where).get(sessionId) : undefined;
    return stored && stored.activeSince >= startedAt ? stored : undefined;
  };
  const missing = goals.missingChecks();
  const work: Work = async (where, given, progress, signal) => {
    const record: RunRecord = missing
      ? { outcome: failure(`Not started: ${missing}.`), entries: [], refused: [] }
      : await drive({ project: where, driver, progress }, message, given, signal);
    const plan = reportOnPlan(where, record.sessionId ?? "", record.entries);
    return resultOf(record, goalOf(where, record.sessionId), Date.now() - startedAt, plan);
  };
  const { attempts = 1 } = options;
  const result =
    attempts > 1 && !missing
      ? await bestOf({ project, driver, work }, { ...options, attempts }, stop.signal)
      : await work(project, options, new Progress(options), stop.signal);
  const goal = result.attempts && !result.success ? undefined : goalOf(project, result.sessionId);
  const exitCode = result.success ? 0 : stop.signal.reason === INTERRUPTED ? EXIT_INTERRUPTED : 1;

  if (!options.json && result.summary) await print(process.stdout, printable(result.summary));
  const resumeHint = isUnfinished(goal) && `Resume with: belay goal resume --session-id ${goal.sessionId}`;
  const report = [goal && describeGoal({ ...goal, reason: undefined }), result.reason, resumeHint];
  await print(process.stderr, printable(report.filter(Boolean).join("\n")));
  if (options.json) await print(process.stdout, JSON.stringify(result));
  restoreSignals();
  if (options.onComplete) await onComplete(options.onComplete, project, result, exitCode);
  // A host that is still starting would keep this process alive. Its watchdog ends it.
  process.exit(exitCode);
}

function validate(project: Project, { check, attach }: RunOptions): void {
  const { disabled_hooks, disabled_features } = project.config.read(coreSettings);
  if (check?.some((command) => !command.trim())) throw new UsageError("--check needs a command.");
  if (check && [...disabled_hooks, ...disabled_features].includes("goal")) {
    throw new UsageError('--check cannot work while the config disables "goal".');
  }
  if (attach && !/^https?:\/\/./.test(attach)) throw new UsageError(`--attach takes an http URL, not "${attach}".`);
}

async function onComplete(command: string, project: Project, result: RunResult, exitCode: number): Promise<void> {
  const env = {
    ...process.env,
    SESSION_ID: result.sessionId ?? "",
    EXIT_CODE: String(exitCode),
    DURATION_MS: String(result.durationMs),
    MESSAGE_COUNT: String(result.messageCount),
  };
  const ran = await runShell(command, { cwd: project.directory, env, timeoutMs: ON_COMPLETE_LIMIT_MS });
  const report = `${ran.output}${ran.exitCode === 0 ? "" : "The --on-complete command failed."}`.trimEnd();
  if (report) await print(process.stderr, report);
}
