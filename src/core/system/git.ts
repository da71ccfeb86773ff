import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** Runs git and gives its stdout. It takes no optional locks, so it never gets in the way of the user's own git. */
export const git = (cwd: string, ...args: string[]): Promise<string> => gitWith({ cwd }, ...args);

export async function gitWith(
  { cwd, env }: { cwd: string; env?: NodeJS.ProcessEnv },
  ...args: string[]
): Promise<string> {
  const options = {
    cwd,
    env: { ...process.env, ...env },
    maxBuffer: 512 * 1024 * 1024,
    timeout: 120_000,
    windowsHide: true,
  };
  const { stdout } = await promisify(execFile)("git", ["--no-optional-locks", ...args], options);
  return stdout;
}
