import { join } from "node:path";
import spawn from "cross-spawn";

/** Runs a program on this terminal, where it may ask for a password, and gives its exit code. */
export function runInForeground(program: string, args: string[], cwd?: string): number {
  const { status, error } = spawn.sync(program, args, { cwd, stdio: "inherit" });
  if (error) throw new Error(`Cannot run ${program}: ${error.message}`);
  return status ?? 1;
}

/** Runs a command of the copy of Belay in `root`. */
export const runBelay = (root: string, ...args: string[]): number =>
  runInForeground(process.execPath, [join(root, "dist", "cli.js"), ...args]);
