import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** Tmux takes a final semicolon for the end of a command. */
export const asArgument = (word: string): string => word.replace(/;$/, "\\;");

/** Runs commands on the tmux server at `socket`, and gives what they print. */
export async function tmux(socket: string, ...commands: string[][]): Promise<string> {
  const words = commands.flatMap((command) => [";", ...command.map(asArgument)]).slice(1);
  const options = { timeout: 10_000, maxBuffer: 64 * 1024 * 1024 };
  return (await promisify(execFile)("tmux", ["-u", "-S", socket, ...words], options)).stdout.trimEnd();
}

export const hasTmux = async (): Promise<boolean> =>
  !!(await (await import("which")).default("tmux", { nothrow: true }));

export const NO_TMUX = "tmux is not installed, so there are no panes or lasting terminals.";
