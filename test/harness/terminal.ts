import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect } from "vitest";
import { supervise } from "../../src/core/system/processes.ts";
import { soon } from "./time.ts";

/** A real terminal: a tmux server on a socket of its own, which ends with all that it started. */
export class Terminal {
  static async open(machine, cwd, command, { columns = 150, rows = 50 } = {}) {
    const terminal = new Terminal();
    terminal.env = { ...machine.env, LANG: "C.UTF-8", TERM: "xterm-256color" };
    terminal.socket = join(machine.folder, `tmux-${Math.random().toString(36).slice(2)}`);
    const server = supervise("tmux", ["-D", "-f", "/dev/null", "-S", terminal.socket], { cwd, env: terminal.env });
    terminal.close = server.stop;
    await soon(() => terminal.#tmux("-N", "list-sessions"));
    terminal.#tmux("-N", "new-session", "-d", "-x", `${columns}`, "-y", `${rows}`, "-c", cwd, ...command);
    return terminal;
  }

  run = (...args) => this.#tmux(...args);
  screen = (...flags) => this.#tmux("capture-pane", "-p", ...flags);
  type = (text) => this.#tmux("send-keys", "-l", "--", text);
  press = (key) => this.#tmux("send-keys", key);

  /** Waits until the screen shows all of `patterns` at once. */
  shows(...patterns) {
    const look = () => {
      const screen = this.screen();
      for (const pattern of patterns) expect(screen, screen).toMatch(pattern);
    };
    return soon(look);
  }

  #tmux(...args) {
    return execFileSync("tmux", ["-u", "-S", this.socket, ...args], { env: this.env, encoding: "utf8", stdio: "pipe" });
  }
}
