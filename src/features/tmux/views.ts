import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Belay } from "../../core/belay.ts";
import type { Session } from "../../core/session.ts";
import { quoted } from "../../core/system/shell-syntax.ts";
import { printable } from "../../core/util/text.ts";

/** Set in each pane, so that the host's interface there is not taken for the user's own. */
export const IN_PANE = "BELAY_PANE";

const NOT_INHERITED = /^(?:TMUX|TERM|BELAY_SUPERVISED_|(?:COLUMNS|LINES|PWD|SHELLOPTS|BASHOPTS|E?UID|PPID)$)/;

/** What a child's pane shows: the host's own view of it if there is one, and otherwise a log of its steps. */
export class View {
  /** The pane's program and arguments. */
  readonly command: string[];
  private readonly folder = mkdtempSync(join(tmpdir(), "belay-pane-"));
  private readonly log?: string;

  constructor(belay: Belay, child: Session) {
    const viewer = belay.host.viewer?.(child);
    this.log = viewer ? undefined : join(this.folder, "log");
    this.show("");
    // A pane gets the environment of tmux, not of the host. Ours goes through a file, since it may hold a password.
    const variables = Object.entries({ ...(viewer && process.env), [IN_PANE]: "1" })
      .filter(([name]) => /^[a-z_]\w*$/i.test(name) && !NOT_INHERITED.test(name))
      .map(([name, value]) => `export ${name}=${quoted(value ?? "")}`);
    const program = viewer ?? ["tail", "-n", "+1", "-f", `${this.log}`];
    const script = join(this.folder, "start");
    const lines = ['rm "$0"', ...variables, `cd ${quoted(belay.directory)}`, `exec ${program.map(quoted).join(" ")}`];
    writeFileSync(script, lines.join("\n"));
    this.command = ["/bin/sh", script];
  }

  show(text: string): void {
    if (this.log) appendFileSync(this.log, text && `${printable(text)}\n`);
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
