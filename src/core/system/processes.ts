import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import type { Readable } from "node:stream";
import portableSpawn from "cross-spawn";
import treeKill from "tree-kill";
import watchdog from "./watchdog.sh";
import { isWindows, shellWords } from "./windows.ts";

export const MARK = "BELAY_SUPERVISED_";
const KEPT_OUTPUT_BYTES = 256 * 1024;

export interface SpawnOptions {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  /** Once this file exists, nothing ends the process. */
  keptBy?: string;
}

export interface Supervised {
  child: ChildProcessWithoutNullStreams;
  /** Ends the process and everything that it started. */
  stop(): Promise<void>;
}

export interface CommandResult {
  /** Null when a signal or the time limit ended the command. */
  exitCode: number | null;
  timedOut: boolean;
  /** The end of stdout and stderr, interleaved. */
  output: string;
}

/** Starts a process whose whole tree ends with it, or with this process, even after `kill -9`. */
export function supervise(
  command: string,
  args: string[],
  { cwd, env = process.env, keptBy = "" }: SpawnOptions,
): Supervised {
  if (isWindows()) return superviseOnWindows(command, args, { cwd, env });
  const mark = MARK + randomBytes(8).toString("hex");
  const guard = spawn("/bin/sh", ["-c", watchdog, "belay-watchdog", mark, keptBy], {
    env: unsupervisedEnv(),
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const child = spawn(command, args, { cwd, env: { ...env, PWD: cwd, [mark]: "1" }, detached: true });
  const swept = once(guard, "exit").then(noop, noop);
  guard.stdin.on("error", noop).write(`${child.pid ?? ""}\n`);
  const stop = (): Promise<void> => {
    guard.stdin.end();
    return swept;
  };
  child.once("exit", stop).once("error", stop).stdin.on("error", noop);
  return { child, stop };
}

/** Windows has no process groups, and `.cmd` shims need cmd.exe. If this process is killed, only the child goes too. */
function superviseOnWindows(command: string, args: string[], options: SpawnOptions): Supervised {
  const child = portableSpawn(command, args, { ...options, windowsHide: true }) as ChildProcessWithoutNullStreams;
  child.on("error", noop).stdin.on("error", noop);
  const stop = (): Promise<void> =>
    new Promise((resolve) => {
      // The id of a process that has ended may already be another's.
      if (child.pid && child.exitCode === null && !child.signalCode) treeKill(child.pid, () => resolve());
      else resolve();
    });
  return { child, stop };
}

/** The environment for a process that is meant to outlive whoever supervises this one. */
export function unsupervisedEnv(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith(MARK)));
}

export type RunOptions = SpawnOptions & { timeoutMs: number; signal?: AbortSignal; input?: string };

/** Runs a shell command line to its end, through the `sandbox` program if there is one. Rejects if `signal` aborts. */
export async function runShell(command: string, options: RunOptions & { sandbox?: string[] }): Promise<CommandResult> {
  const [program = "", ...args] = [...(options.sandbox ?? []), ...shellWords(command)];
  const { exitCode, timedOut, output } = await runProgram(program, args, options);
  return { exitCode, timedOut, output };
}

/** The same for a program with arguments, with each stream on its own too. */
export async function runProgram(
  program: string,
  args: string[],
  options: RunOptions,
): Promise<CommandResult & { stdout: string; stderr: string }> {
  options.signal?.throwIfAborted();
  const { child, stop } = supervise(program, args, options);
  child.stdin.end(options.input);
  const output = tailOf(child.stdout, child.stderr);
  const stdout = tailOf(child.stdout);
  const stderr = tailOf(child.stderr);

  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    void stop();
  }, options.timeoutMs);
  try {
    const closed = new Promise((resolve) => child.once("close", resolve));
    const [exitCode] = await once(child, "exit", { signal: options.signal });
    clearTimeout(timer);
    // A descendant that escaped the watchdog could hold the pipes open for ever.
    await Promise.race([closed, once(AbortSignal.timeout(2000), "abort")]);
    return { exitCode: timedOut ? null : exitCode, timedOut, output: output(), stdout: stdout(), stderr: stderr() };
  } finally {
    clearTimeout(timer);
    await stop();
  }
}

/** Keeps the end of what the streams write, and gives a function that reads it. */
function tailOf(...streams: Readable[]): () => string {
  const chunks: Buffer[] = [];
  let kept = 0;
  for (const stream of streams) {
    stream.on("data", (chunk: Buffer) => {
      chunks.push(chunk);
      kept += chunk.length;
      while (chunks[0] && kept - chunks[0].length > KEPT_OUTPUT_BYTES) kept -= chunks.shift()?.length ?? 0;
    });
  }
  return () => Buffer.concat(chunks).toString();
}

function noop(): void {}
