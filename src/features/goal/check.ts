import { stripVTControlCharacters } from "node:util";
import type { Project } from "../../core/project.ts";
import { runShell } from "../../core/system/processes.ts";
import { goalSettings } from "./settings.ts";

const MAX_OUTPUT = 4000;
const MAX_LINE = 500;
const MAX_EARLIER_FAILURES = 12;
const FAILURE_LINE = /\b(?:not ok|fail(?:ed|ure)?|\w*error|panic|expected)\b|[✖✗×]/i;

/** What Belay saw when it ran a check. */
export interface Evidence {
  command: string;
  passed: boolean;
  exitCode: number | null;
  timedOut: boolean;
  output: string;
  startedAt: number;
  durationMs: number;
}

export async function runCheck(
  project: Project,
  command: string,
  cwd: string,
  signal?: AbortSignal,
  sandbox?: string[],
): Promise<Evidence> {
  const timeoutMs = project.config.read(goalSettings).goal.check_timeout_seconds * 1000;
  const startedAt = Date.now();
  const { exitCode, timedOut, output } = await runShell(command, { cwd, timeoutMs, signal, sandbox });
  const durationMs = Date.now() - startedAt;
  return { command, passed: exitCode === 0, exitCode, timedOut, output: usefulEnd(output), startedAt, durationMs };
}

export function describeResult({ passed, timedOut, exitCode, durationMs }: Evidence): string {
  if (timedOut) return `timed out after ${Math.round(durationMs / 1000)} s`;
  return passed ? "passed" : `failed (${exitCode === null ? "killed" : `exit ${exitCode}`})`;
}

/** The end of a check's output, after the first lines from further up that look like failures. */
export function usefulEnd(output: string): string {
  const lines = stripVTControlCharacters(output)
    .trim()
    .split(/\r*\n/)
    .map((line) => line.slice(line.lastIndexOf("\r") + 1))
    .map((line) => (line.length > MAX_LINE ? `${line.slice(0, MAX_LINE / 2)} … ${line.slice(-MAX_LINE / 2)}` : line));
  let start = lines.length;
  for (let size = 0; start > 0 && size < MAX_OUTPUT; ) size += (lines[--start]?.length ?? 0) + 1;
  if (!start) return lines.join("\n");
  const failures = lines.slice(0, start).filter((line) => FAILURE_LINE.test(line));
  return [...failures.slice(0, MAX_EARLIER_FAILURES), "[earlier output cut]", ...lines.slice(start)].join("\n");
}
