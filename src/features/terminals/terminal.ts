import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import { type Supervised, supervise, unsupervisedEnv } from "../../core/system/processes.ts";
import { quoted } from "../../core/system/shell-syntax.ts";
import { Queue } from "../../core/util/queue.ts";
import { asArgument, tmux } from "../tmux/index.ts";
import type { Reader, Stroke } from "./keys.ts";

const SHELL = /^-?(?:ba|da|z|k|mk|t?c|fi|a)?sh$/;
/** Tmux refuses a command line of more than 16 KB. */
const PIECE = /.{1,2000}/gsu;
const LOOK_MS = 25;
const QUIET_MS = 150;
const SETTLE_LIMIT_MS = 2000;

export interface Waiting {
  /** Without text to wait for, the wait ends when the screen has changed and is still. */
  text?: string;
  limitMs: number;
  signal: AbortSignal;
  /** Neither what was there `before` nor the echo of `typed` text counts. */
  before: string;
  typed: string;
}

/** One program in a tmux server of its own, so that nothing here can reach the user's. */
export class Terminal {
  /** What has been typed since the last Enter, and for whom. */
  pending?: { text: string; reader: Reader };
  /** Calls of one step run side by side, and keys must not mix. */
  readonly typing = new Queue();
  private readonly folder = mkdtempSync(join(tmpdir(), "belay-terminal-"));
  private readonly socket = join(this.folder, "socket");
  private readonly keptBy = join(this.folder, "keep");
  private client?: Supervised;

  get attachCommand(): string {
    return `tmux -S ${quoted(this.socket)} attach`;
  }

  async start(program: string[], cwd: string, columns: number, rows: number): Promise<void> {
    const args = [
      ...["-u", "-S", this.socket, "-f", "/dev/null", "set-option", "-g", "remain-on-exit", "on", ";"],
      ...["new-session", "-d", "-P", "-x", `${columns}`, "-y", `${rows}`, ...program.map(asArgument), ";"],
      // The client stays, as the process that the server's life is tied to.
      ...["wait-for", "never"],
    ];
    const env = { ...unsupervisedEnv(), TMUX: undefined, TMUX_PANE: undefined };
    this.client = supervise("tmux", args, { cwd, env, keptBy: this.keptBy });
    const { child } = this.client;
    const failure = Promise.all([text(child.stderr), once(child, "exit")]).then(([reason]) => {
      throw new Error(`tmux did not start: ${reason}`);
    });
    await Promise.race([once(child.stdout, "data"), failure]);
  }

  async reader(): Promise<Reader> {
    const shown = await tmux(this.socket, ["display-message", "-p", "#{pane_tty} #{pane_current_command}"]);
    const [tty = "", program = ""] = shown.split(" ");
    if (SHELL.test(program)) return "shell";
    const modes = await promisify(execFile)("/bin/sh", ["-c", 'stty -a < "$0"', tty]).catch(() => undefined);
    return modes?.stdout.includes("-icanon") ? "keys" : "lines";
  }

  async send(strokes: Stroke[]): Promise<void> {
    for (const stroke of strokes) {
      if ("key" in stroke) await tmux(this.socket, ["send-keys", stroke.key]);
      else
        for (const piece of stroke.text.match(PIECE) ?? []) await tmux(this.socket, ["send-keys", "-l", "--", piece]);
    }
  }

  /** The screen, beneath `history` earlier lines, and whether the program has ended. */
  async read(history = Number.POSITIVE_INFINITY): Promise<{ screen: string; ended: boolean }> {
    const start = Number.isFinite(history) ? `${-history}` : "-";
    const shown = await tmux(
      this.socket,
      // Tmux can miss a program's exit. The exit of another makes it collect the status.
      ["if-shell", "-F", "#{pane_dead}", "run-shell true"],
      ["display-message", "-p", "#{pane_dead}"],
      ["capture-pane", "-p", "-J", "-S", start],
    );
    return { screen: shown.slice(2).replace(/ +$/gm, ""), ended: shown.startsWith("1") };
  }

  /** Says whether what was waited for came. */
  async wait({ text, limitMs, signal, before, typed }: Waiting): Promise<boolean> {
    const startedAt = Date.now();
    let [last, changedAt] = [before, Number.POSITIVE_INFINITY];
    while (true) {
      const { screen, ended } = await this.read();
      const now = Date.now();
      if (screen !== last) [last, changedAt] = [screen, now];
      if (text ? withoutEcho(newPart(before, screen), typed).includes(text.trim()) : now - changedAt >= QUIET_MS)
        return true;
      if (ended || now - startedAt >= (text ? limitMs : SETTLE_LIMIT_MS)) return !text;
      // Tmux tells an outside process nothing when a screen changes.
      await delay(Math.min(LOOK_MS + (now - startedAt) / 10, 500), undefined, { signal });
    }
  }

  /** Lets it outlive Belay, until its program ends. */
  async keep(): Promise<void> {
    await tmux(this.socket, ["set-option", "-g", "remain-on-exit", "off"]);
    writeFileSync(this.keptBy, "");
  }

  /** Ends it with all that it started, unless it is kept. */
  async close(): Promise<void> {
    await this.client?.stop();
    this.client?.child.kill();
    if (!this.isKept) rmSync(this.folder, { recursive: true, force: true });
  }

  get isKept(): boolean {
    return existsSync(this.keptBy);
  }
}

/** A slow program may have echoed only the start of what was typed. */
const withoutEcho = (shown: string, typed: string): string =>
  typed.startsWith(shown.trim()) ? "" : shown.replace(typed, "");

/** The screen from the word in which it first differs. */
function newPart(before: string, screen: string): string {
  let same = 0;
  while (same < before.length && before[same] === screen[same]) same++;
  while (same && /\S\S/.test(screen.slice(same - 1, same + 1))) same--;
  return screen.slice(same);
}
