import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { MARK } from "./processes.ts";
import { isWindows } from "./windows.ts";

interface Running {
  pid: number;
  command: string;
  /** Its environment, as `NAME=value`. */
  variables: string[];
}

/** The supervised processes of this home folder whose watchdog is gone, so that nothing will end them. */
export function leftoverProcesses(): Running[] {
  // There are no watchdogs there.
  if (isWindows()) return [];
  const all = process.platform === "linux" ? fromProc() : fromPs();
  const watched = new Set(all.map(({ command }) => /belay-watchdog (\w+)/.exec(command)?.[1]));
  return all.filter(
    ({ variables }) =>
      variables.includes(`HOME=${process.env.HOME}`) &&
      variables.some((entry) => entry.startsWith(MARK) && !watched.has(entry.split("=")[0])),
  );
}

function fromProc(): Running[] {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      const words = (file: string): string[] => readFileSync(`/proc/${pid}/${file}`, "utf8").split("\0");
      try {
        return { pid: Number(pid), command: words("cmdline").join(" "), variables: words("environ") };
      } catch {
        // It has ended, or is another user's.
        return [];
      }
    });
}

function fromPs(): Running[] {
  const lines = execFileSync("ps", ["-xEww", "-o", "pid=,command="], { encoding: "utf8", maxBuffer: 2 ** 28 });
  return lines.split("\n").map((line) => {
    const [head = "", ...variables] = line.split(/ (?=[A-Z_]\w*=)/);
    return { pid: Number.parseInt(head, 10), command: head.replace(/^\s*\d+ /, ""), variables };
  });
}
