import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { unsupervisedEnv } from "../../core/system/processes.ts";
import { Queue } from "../../core/util/queue.ts";
import { clip, printable } from "../../core/util/text.ts";
import type { PaneSettings } from "./settings.ts";
import { tmux } from "./tmux.ts";

const NAME = "belay-agents";
const MIN_HEIGHT = 5;
const PRINT_ID = ["-d", "-P", "-F", "#{pane_id}"];

/** The pane in which the user sees a session. */
export interface Seat {
  socket: string;
  pane: string;
}

interface Pane {
  id: string;
  window: string;
  session: string;
  width: number;
  height: number;
  windowWidth: number;
  windowHeight: number;
  isOurs: boolean;
}

/** Opens and closes the panes that belong to one seat, one change at a time. */
export class Panes {
  /** Ids are reused once tmux restarts, so a pane is ours only while it carries this. */
  private readonly mark = randomBytes(4).toString("hex");
  private readonly queue = new Queue();

  constructor(
    private readonly seat: Seat,
    private readonly settings: PaneSettings,
  ) {}

  /** Gives a function that closes the new pane. It also closes when this process ends, even by `kill -9`. */
  open(title: string, command: string[]): Promise<() => Promise<void>> {
    return this.queue.add(async () => {
      const id = await this.place(command);
      const ifOurs = ["if-shell", "-F", "-t", id, `#{==:#{@belay},${this.mark}}`, `kill-pane -t ${id}`];
      const args = ["-c", 'read -r _; exec tmux "$@"', "belay-pane", "-S", this.seat.socket, ...ifOurs];
      const env = unsupervisedEnv();
      const closer = spawn("/bin/sh", args, { env, detached: true, stdio: ["pipe", "ignore", "ignore"] });
      const closed = once(closer, "exit");
      const name = clip(printable(title), 60).replaceAll("#", "##");
      await this.run(["set-option", "-p", "-t", id, "@belay", this.mark], ["select-pane", "-t", id, "-T", name]);
      const window = (await this.list()).find((pane) => pane.id === id)?.window;
      await this.arrange(window);
      return () =>
        this.queue.add(async () => {
          closer.stdin.on("error", () => {}).end();
          await closed;
          await this.arrange(window);
        });
    });
  }

  /** Splits the first window that has room, and otherwise makes one. */
  private async place(command: string[]): Promise<string> {
    const { isolation } = this.settings;
    const all = await this.list();
    const main = all.find(({ id }) => id === this.seat.pane);
    if (!main) throw new Error("Its own tmux pane is gone.");
    const ours = all.filter(({ isOurs }) => isOurs);
    for (const window of new Set([...(isolation === "inline" ? [main] : []), ...ours].map((pane) => pane.window))) {
      const split = this.splitFor(all.filter((pane) => pane.window === window));
      if (split) return this.run(["split-window", ...PRINT_ID, ...split, ...command]);
    }
    if (isolation === "session" && !ours.length) {
      const size = ["-x", `${main.windowWidth}`, "-y", `${main.windowHeight}`];
      return this.run(["new-session", ...PRINT_ID, ...size, "-s", `${NAME}-${this.mark}`, ...command]);
    }
    const { session } = (isolation === "session" && ours[0]) || main;
    return this.run(["new-window", ...PRINT_ID, "-t", `${session}:`, "-n", NAME, ...command]);
  }

  /** The flags that make room for one more pane among these, if the size settings leave any. */
  private splitFor(panes: Pane[]): string[] | undefined {
    const { layout, agent_pane_min_width: agentWidth, main_pane_min_width: mainWidth } = this.settings;
    const main = panes.find(({ id }) => id === this.seat.pane);
    const [tallest] = panes.filter(({ isOurs }) => isOurs).sort((a, b) => b.height - a.height);
    const target = tallest ?? main;
    if (!target) return undefined;
    if (this.hasStrangers(panes)) {
      if (tallest) return tallest.height > 2 * MIN_HEIGHT ? ["-v", "-t", tallest.id] : undefined;
      const rest = target.width - 1 - this.mainColumns(target.width);
      return rest >= agentWidth ? ["-h", "-l", `${rest}`, "-t", target.id] : undefined;
    }

    const { windowWidth: width, windowHeight: height } = target;
    const total = panes.length + 1;
    const side = Math.ceil(Math.sqrt(total));
    const evenWidth = main ? Math.max(mainWidth, agentWidth) : agentWidth;
    const hasColumns = (count: number, least: number): boolean => count * (least + 1) - 1 <= width;
    const hasRows = (count: number): boolean => count * (MIN_HEIGHT + 1) - 1 <= height;
    const fits = {
      "main-vertical": evenWidth + 1 + agentWidth <= width && hasRows(total - 1),
      "main-horizontal": hasColumns(total - 1, agentWidth),
      tiled: hasColumns(Math.ceil(total / side), evenWidth) && hasRows(side),
      "even-horizontal": hasColumns(total, evenWidth),
      "even-vertical": hasRows(total),
    };
    return fits[layout] ? [target.height > 2 ? "-v" : "-h", "-t", target.id] : undefined;
  }

  /** A layout moves every pane of a window, so one that holds other panes of the user's gets none. */
  private async arrange(window?: string): Promise<void> {
    const { layout, main_pane_size } = this.settings;
    const panes = (await this.list()).filter((pane) => pane.window === window);
    const [first] = panes;
    if (!first || panes.length < 2 || this.hasStrangers(panes)) return;
    const columns = first.isOurs ? Math.floor(first.windowWidth / 2) : this.mainColumns(first.windowWidth);
    const size = layout === "main-vertical" ? ["-x", `${columns}`] : ["-y", `${main_pane_size}%`];
    const resizing = layout.startsWith("main-") ? [["resize-pane", "-t", first.id, ...size]] : [];
    await this.run(["select-layout", "-t", first.window, layout], ...resizing);
  }

  private mainColumns(width: number): number {
    const { main_pane_size, main_pane_min_width, agent_pane_min_width } = this.settings;
    const share = Math.min(Math.round((width * main_pane_size) / 100), width - 1 - agent_pane_min_width);
    return Math.max(share, main_pane_min_width);
  }

  private hasStrangers(panes: Pane[]): boolean {
    return panes.some(({ id, isOurs }) => !isOurs && id !== this.seat.pane);
  }

  private async list(): Promise<Pane[]> {
    const format =
      "#{pane_id} #{window_id} #{session_id} #{@belay} #{pane_width} #{pane_height} #{window_width} #{window_height}";
    // A window that is in several tmux sessions is listed for each.
    const panes = new Map<string, Pane>();
    for (const line of (await this.run(["list-panes", "-a", "-F", format])).split("\n")) {
      const [id = "", window = "", session = "", mark, ...sizes] = line.split(" ");
      const [width = 0, height = 0, windowWidth = 0, windowHeight = 0] = sizes.map(Number);
      panes.set(id, { id, window, session, width, height, windowWidth, windowHeight, isOurs: mark === this.mark });
    }
    return [...panes.values()];
  }

  private run(...commands: string[][]): Promise<string> {
    return tmux(this.seat.socket, ...commands);
  }
}
