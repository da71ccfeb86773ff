import { once } from "node:events";
import { type Command, Option } from "commander";
import type { Line } from "../core/feature.ts";
import { muted, plain } from "../core/lines.ts";
import type { Project } from "../core/project.ts";
import { loadLiveView, loadReports, type Run, Runs } from "../features/watch/index.ts";
import { UsageError } from "../hosts/driver.ts";
import { openProject } from "./open-project.ts";
import { examples, inProject } from "./options.ts";
import { paint } from "./paint.ts";
import { onInterrupt } from "./terminal.ts";

const NOTHING = "Belay has not run in this project yet.";
const WIDTH_WITHOUT_TERMINAL = 100;
const ENTER_SCREEN = "\x1b[?1049h\x1b[?25l";
const LEAVE_SCREEN = "\x1b[?25h\x1b[?1049l";

interface Options {
  directory: string;
  sessionId?: string;
  watch?: boolean;
  json?: boolean;
}

export function runNamed(project: Project, sessionId: string): Run {
  const run = new Runs(project).get(sessionId);
  if (!run) throw new UsageError(`Belay knows no session "${sessionId}". \`belay status\` shows the latest.`);
  return run;
}

export default function define(command: Command): void {
  inProject(command)
    .option("-w, --watch", "keep it up to date")
    .option("--session-id <id>", "this session; by default those at work, or else the latest")
    .addOption(new Option("--json", "print a list with the report of each session").conflicts("watch"))
    .action(status);
  examples(command, "status --watch");
}

async function status({ directory, sessionId, watch, json }: Options): Promise<void> {
  const project = openProject(directory);
  const runs = new Runs(project);
  /** The sessions at work, or else the latest. */
  function shownIds(): string[] {
    const chosen = sessionId ? [runNamed(project, sessionId)] : runs.working();
    return (chosen.length ? chosen : [runs.latest()]).flatMap((run) => run?.sessionId ?? []);
  }
  if (json) {
    const { readReport } = await loadReports();
    console.log(JSON.stringify(shownIds().map((id) => readReport(project, id))));
    return;
  }

  const { Summary, statusLines, keepDrawing } = await loadLiveView();
  const summaries = new Map<string, InstanceType<typeof Summary>>();
  function frame(): Line[] {
    const views = shownIds().map((id): Line[] => {
      const summary = summaries.get(id) ?? new Summary(project, id);
      summaries.set(id, summary);
      summary.refresh();
      const width = process.stdout.columns || WIDTH_WITHOUT_TERMINAL;
      return [...statusLines(summary, width), [], [muted(`Session ${id}`)]];
    });
    return views.length ? views.flatMap((view) => [[], [], ...view]).slice(2) : [[plain(NOTHING)]];
  }
  const first = frame();
  if (!watch) {
    console.log(paint(first));
    return;
  }

  const quit = new AbortController();
  onInterrupt(() => quit.abort());
  process.stdout.on("error", () => quit.abort());
  const show = process.stdout.isTTY ? fullScreen(quit.signal) : scrolling();
  keepDrawing(project, quit.signal, () => {
    show(frame());
    return true;
  });
  // Nothing else keeps the process alive.
  const alive = setInterval(() => {}, 2 ** 30);
  await once(quit.signal, "abort");
  clearInterval(alive);
}

function fullScreen(quit: AbortSignal): (lines: Line[]) => void {
  process.stdout.write(ENTER_SCREEN);
  quit.addEventListener("abort", () => process.stdout.write(LEAVE_SCREEN));
  return (lines) => {
    const room = Math.max(1, (process.stdout.rows || 24) - 2);
    const hint = `${lines.length > room ? `${lines.length - room} more lines. ` : ""}Ctrl-C leaves; the work goes on.`;
    const screen = paint([...lines.slice(0, room), [], [muted(hint)]]);
    process.stdout.write(`\x1b[H\x1b[2K${screen.replaceAll("\n", "\n\x1b[2K")}\x1b[J`);
  };
}

/** Without a terminal, a new picture follows the last whenever more than the time has changed. */
function scrolling(): (lines: Line[]) => void {
  let last = "";
  return (lines) => {
    const text = paint(lines);
    const timeless = text.replace(/(?:\d[\d.]*(?:ms|s|m|h)\b ?)+/g, "");
    if (timeless !== last) console.log(`${text}\n`);
    last = timeless;
  };
}
