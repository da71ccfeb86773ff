import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline/promises";
import spawn from "cross-spawn";
import { UsageError } from "../hosts/driver.ts";

export async function confirm(question: string): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl-C and Ctrl-D close the terminal and leave the question unanswered.
  const closed = once(terminal, "close").then(() => "");
  const answer = await Promise.race([terminal.question(`${question} [y/N] `), closed]).catch(() => "");
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

export function requireTerminal(): void {
  if (!process.stdin.isTTY) throw new UsageError("There is no terminal to ask on. Pass --yes.");
}

/** Calls `handle` in place of ending at Ctrl-C, `kill` or a closed terminal. Gives a function that undoes this. */
export function onInterrupt(handle: () => void): () => void {
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
  for (const name of signals) process.on(name, handle);
  return () => {
    for (const name of signals) process.off(name, handle);
  };
}

/** Runs a program on this terminal, where it may ask for a password, and gives its exit code. */
export function runInForeground(program: string, args: string[], cwd?: string): number {
  const { status, error } = spawn.sync(program, args, { cwd, stdio: "inherit" });
  if (error) throw new Error(`Cannot run ${program}: ${error.message}`);
  return status ?? 1;
}

/** Runs a command of the copy of Belay in `root`. */
export const runBelay = (root: string, ...args: string[]): number =>
  runInForeground(process.execPath, [join(root, "dist", "cli.js"), ...args]);

/** Resolves once the line is out, so that the process may exit. */
export const print = (stream: NodeJS.WriteStream, line: string): Promise<unknown> =>
  new Promise((resolve) => stream.write(`${line}\n`, resolve));
