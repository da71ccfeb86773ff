import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { rgPath } from "@vscode/ripgrep";
import { packageRoot } from "../../src/core/system/paths.ts";
import { Sandbox } from "../../src/demo/sandbox.ts";

export const CLI = join(packageRoot(), "dist", "cli.js");

/** A user's machine: a temporary home, with a host on PATH if one is given. */
export class Machine extends Sandbox {
  stateFolder = join(this.home, ".local", "state", "belay");

  constructor(host?) {
    super(
      [host && dirname(host.program()), dirname(process.execPath), dirname(rgPath), "/usr/bin", "/bin"]
        .filter(Boolean)
        .join(":"),
    );
  }

  /** Starts a program. `done` gives its exit code and output. */
  start(program, args, { cwd = this.home, env = {}, input = "" } = {}) {
    const child = spawn(program, args, { cwd, env: { ...this.env, PWD: cwd, ...env } });
    child.stdin.on("error", () => {}).end(input);
    const done = Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]).then(
      ([stdout, stderr, [code]]) => ({ code, stdout, stderr, endedAt: performance.now() }),
    );
    return { child, done };
  }

  belay(args, options) {
    return this.start(process.execPath, [CLI, ...args], options).done;
  }

  /** The command lines of the live processes whose environment holds `entry`, such as `NAME=value`. */
  processesWith(entry, length = 100) {
    return readdirSync("/proc").flatMap((pid) => {
      try {
        const found = /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/environ`, "utf8").split("\0").includes(entry);
        return found ? readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").slice(0, length) : [];
      } catch {
        return [];
      }
    });
  }
}
