import { appendFileSync, mkdirSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { stateFolder } from "./paths.ts";

const MAX_BYTES = 5_000_000;

const logFile = (): string => join(stateFolder(), "belay.log");

export function log(message: string, error?: unknown): void {
  const cause = error === undefined ? "" : `: ${error instanceof Error ? error.stack : error}`;
  const file = logFile();
  try {
    mkdirSync(stateFolder(), { recursive: true, mode: 0o700 });
    appendFileSync(file, `${new Date().toISOString()} [${process.pid}] ${message}${cause}\n`, { mode: 0o600 });
    if (statSync(file).size > MAX_BYTES) renameSync(file, `${file}.old`);
  } catch {
    // A full or read-only disk must not end the user's turn.
  }
}
