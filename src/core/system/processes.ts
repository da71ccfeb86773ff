import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import watchdog from "./watchdog.sh";

const MARK = "BELAY_SUPERVISED_";
const KEPT_OUTPUT_BYTES = 256 * 1024;

export interface SpawnOptions {
  cwd: string;
  env?: NodeJS.ProcessEnv;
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
export function supervise(command: string, args: string[], { cwd, env = process.env }: SpawnOptions): Supervised {
  const mark = MARK + randomBytes(8).toString("hex");
  const guard = spawn("/bin/sh", ["-c", watchdog, "belay-watchdog", mark], {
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

/** The environment for a process that is meant to outlive whoever supervises this one. */
export function unsupervisedEnv(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith(MARK)));
}

/** Runs a shell command line to its end, through the `sandbox` program if there is one. Rejects if `signal` aborts. */
export async function runShell(
  command: string,
  options: SpawnOptions & { timeoutMs: number; signal?: AbortSignal; input?: string; sandbox?: string[] },
): Promise<CommandResult> {
  options.signal?.throwIfAborted();
  const [program = "", ...args] = [...(options.sandbox ?? []), "/bin/sh", "-c", command];
  const { child, stop } = supervise(program, args, options);
  child.stdin.end(options.input);
  const chunks: Buffer[] = [];
  let kept = 0;
  const keep = (chunk: Buffer): void => {
    chunks.push(chunk);
    kept += chunk.length;
    while (chunks[0] && kept - chunks[0].length > KEPT_OUTPUT_BYTES) kept -= chunks.shift()?.length ?? 0;
  };
  child.stdout.on("data", keep);
  child.stderr.on("data", keep);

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
    return { exitCode: timedOut ? null : exitCode, timedOut, output: Buffer.concat(chunks).toString() };
  } finally {
    clearTimeout(timer);
    await stop();
  }
}

function noop(): void {}
