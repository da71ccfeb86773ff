import type { ChildProcess } from "node:child_process";
import { homedir } from "node:os";
import type { Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import which from "which";
import { runProgram } from "../../core/system/processes.ts";
import { type LaunchOptions, UsageError } from "../driver.ts";

const ASK_LIMIT_MS = 300_000;

export const findProgram = (name: string, env = process.env): string | undefined =>
  which.sync(name, { nothrow: true, path: env.PATH }) ?? undefined;

export function requireProgram(name: string, env = process.env): string {
  const program = findProgram(name, env);
  if (!program) throw new Error(`There is no \`${name}\` on PATH. Install it first.`);
  return program;
}

/** Resolves, once a host is gone, with how it ended and the last that it wrote to `streams`. */
export function lastWords(name: string, child: ChildProcess, ...streams: Readable[]): Promise<string> {
  let output = "";
  for (const stream of streams) {
    stream.on("data", (chunk) => {
      output = (output + chunk).slice(-20_000);
    });
  }
  const withoutStack = (): string => stripVTControlCharacters(output).replace(/^\s+at .*\n/gm, "");
  return new Promise((resolve) => {
    child.once("error", (error) => resolve(`${name} did not start: ${error.message}`));
    child.once("close", (code, signal) =>
      resolve(`${name} ended (${signal ?? `exit ${code}`}). ${withoutStack().slice(-2000)}`.trim()),
    );
  });
}

/** Runs one of the host's own commands, away from any project, and gives its output. */
export async function ask(name: string, ...args: string[]): Promise<string> {
  const { exitCode, stdout, stderr } = await runProgram(requireProgram(name), args, {
    cwd: homedir(),
    timeoutMs: ASK_LIMIT_MS,
  });
  if (exitCode !== 0) throw new Error(`Command failed: ${name} ${args.join(" ")}\n${stderr}`);
  return stdout;
}

export function refuseServerFlags(name: string, { attach, port }: LaunchOptions): void {
  if (attach || port !== undefined) throw new UsageError(`${name} has no server for --attach or --port.`);
}
