import { once } from "node:events";
import { createInterface } from "node:readline/promises";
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
