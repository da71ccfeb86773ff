import { homedir } from "node:os";
import { createInterface } from "node:readline";
import { stripVTControlCharacters } from "node:util";
import which from "which";
import { log } from "../../core/system/log.ts";
import { runProgram, type SpawnOptions, supervise } from "../../core/system/processes.ts";
import { type LaunchOptions, UsageError } from "../driver.ts";

/** How long a host gets to store the end of a turn before it is stopped. */
export const GRACE_MS = 2000;
const ASK_LIMIT_MS = 300_000;

export interface JsonLines {
  send(message: object): void;
  /** Resolves, with the last words of the program, once it is gone. */
  ended: Promise<string>;
  closeInput(): void;
  stop(): Promise<void>;
}

function find(name: string, env = process.env): string {
  const program = which.sync(name, { nothrow: true, path: env.PATH });
  if (!program) throw new Error(`There is no \`${name}\` on PATH. Install it first.`);
  return program;
}

/** Runs one of the host's own commands, away from any project, and gives its output. */
export async function ask(name: string, ...args: string[]): Promise<string> {
  const { exitCode, stdout, stderr } = await runProgram(find(name), args, { cwd: homedir(), timeoutMs: ASK_LIMIT_MS });
  if (exitCode !== 0) throw new Error(`Command failed: ${name} ${args.join(" ")}\n${stderr}`);
  return stdout;
}

/** Starts a host that speaks one JSON message a line. */
export function converse<Message>(
  name: string,
  args: string[],
  options: SpawnOptions,
  onMessage: (message: Message) => void,
): JsonLines {
  const { child, stop } = supervise(find(name, options.env), args, options);
  let errors = "";
  child.stderr.on("data", (chunk) => {
    errors = (errors + chunk).slice(-1000);
  });
  createInterface({ input: child.stdout }).on("line", (line) => {
    try {
      onMessage(JSON.parse(line));
    } catch (error) {
      log(`Cannot follow ${name}`, error);
    }
  });
  return {
    send: (message) => void child.stdin.write(`${JSON.stringify(message)}\n`),
    ended: new Promise((resolve) => {
      child.once("error", (error) => resolve(`${name} did not start: ${error.message}`));
      child.once("close", (code, signal) =>
        resolve(`${name} ended (${signal ?? `exit ${code}`}). ${stripVTControlCharacters(errors)}`.trim()),
      );
    }),
    closeInput: () => void child.stdin.end(),
    stop,
  };
}

export function refuseServerFlags(name: string, { attach, port }: LaunchOptions): void {
  if (attach || port !== undefined) throw new UsageError(`${name} has no server for --attach or --port.`);
}
