import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { isWindows, windowsStartTime } from "./windows.ts";

/** A process, with its start time so that a reused id is not mistaken for it. */
export interface Owner {
  pid: number;
  started: string;
}

export const processWithId = (pid: number): Owner => ({ pid, started: startTime(pid) ?? "" });

/** Kept, since outside Linux it takes another process to find out. */
let self: Owner | undefined;

export const thisProcess = (): Owner => (self ??= processWithId(process.pid));

export const isAlive = ({ pid, started }: Owner): boolean =>
  started === (pid === process.pid ? thisProcess().started : startTime(pid));

function startTime(pid: number): string | undefined {
  try {
    if (isWindows()) return windowsStartTime(pid);
    if (process.platform !== "linux") {
      return execFileSync("ps", ["-o", "lstart=", "-p", String(pid)], { encoding: "utf8", env: { TZ: "UTC" } }).trim();
    }
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return fields[0] === "Z" ? undefined : fields[19];
  } catch {
    return undefined;
  }
}
