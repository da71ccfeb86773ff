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

  /** The live processes whose environment holds `entry`, such as `NAME=value`, each with its `pid` and `command`. */
  processesWith(entry) {
    return readdirSync("/proc").flatMap((pid) => {
      const words = (file) => readFileSync(`/proc/${pid}/${file}`, "utf8").split("\0");
      try {
        const found = /^\d+$/.test(pid) && words("environ").includes(entry);
        return found ? { pid: Number(pid), command: words("cmdline").join(" ") } : [];
      } catch {
        // It has just ended, or is another user's.
        return [];
      }
    });
  }

  /** This machine's live processes whose command line matches. */
  running(pattern = "") {
    return this.processesWith(`HOME=${this.home}`).filter(({ command }) => command.match(pattern));
  }

  /** Also ends what is meant to linger, such as an idle daemon, which could write to the folder as it goes. */
  remove() {
    for (const { pid } of this.running()) {
      try {
        process.kill(pid, "SIGKILL");
      } catch {
        // It ended by itself.
      }
    }
    super.remove();
  }
}
