import type { Screen } from "../../core/feature.ts";
import type { Project } from "../../core/project.ts";
import { log } from "../../core/system/log.ts";
import { printable } from "../../core/util/text.ts";
import { statusLines } from "./lines.ts";
import { Summary } from "./summary.ts";

export { Summary, statusLines };

const FRAME_MS = 50;
const CLOCK_MS = 1000;

/** Calls `redraw` soon after each change in the store, and every second for as long as it returns true. */
export function keepDrawing(project: Project, signal: AbortSignal, redraw: () => boolean): void {
  let isDue = false;
  let clock: NodeJS.Timeout | undefined;
  function draw(): void {
    isDue = false;
    clearTimeout(clock);
    try {
      // No event tells of time passing, or of a process that was killed.
      if (!signal.aborted && redraw()) clock = setTimeout(draw, CLOCK_MS).unref();
    } catch (error) {
      log("Cannot draw the status", error);
    }
  }
  if (signal.aborted) return;
  const stopListening = project.store.listen("journal", () => {
    if (!isDue) setTimeout(draw, FRAME_MS).unref();
    isDue = true;
  });
  signal.addEventListener("abort", stopListening);
  draw();
}

export function showLive(project: Project, sessionId: string, screen: Screen): void {
  const summary = new Summary(project, sessionId);
  const openedAt = Date.now();
  keepDrawing(project, screen.closed, () => {
    for (const { type, data, at } of summary.refresh()) {
      if (type === "notice" && at >= openedAt - CLOCK_MS) screen.notice(printable(data.text));
    }
    screen.draw(statusLines(summary, screen.width));
    return summary.main?.state === "working";
  });
}
