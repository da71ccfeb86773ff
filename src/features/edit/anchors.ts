import type { Belay } from "../../core/belay.ts";
import type { Session } from "../../core/session.ts";
import { readBytes } from "../../core/system/files.ts";
import { groupBy } from "../../core/util/group-by.ts";
import { count } from "../../core/util/text.ts";
import { usesAnchors } from "./settings.ts";
import { leadingAnchor } from "./tags.ts";
import type { View } from "./view.ts";
import { viewOf } from "./views.ts";

/** A line, counted from 1, with what there is to say of it. */
export interface Hit {
  file: string;
  line: number;
  note?: string;
}

/** A session's view of a file as it is now. Throws for one that is missing, binary or too large. */
export function currentView(belay: Belay, session: Session, path: string): View {
  const content = readBytes(path);
  if (!content) throw new Error(`${path} does not exist.`);
  const view = viewOf(belay, session, path);
  view.sync(content);
  return view;
}

/** Undefined for what has no lines to anchor: a folder, an image, a file past the limits. */
export function viewIfText(belay: Belay, session: Session, path: string): View | undefined {
  try {
    return currentView(belay, session, path);
  } catch {
    return undefined;
  }
}

/** Hits by file, as `42ab text` or, without anchors, `42: text`. Files that may not be `shown` get line numbers alone. */
export function formatHits(belay: Belay, session: Session, hits: Hit[], shown: Set<string>, limit: number): string {
  const anchored = usesAnchors(belay, session);
  const rows: string[] = [];
  for (const [file, inFile] of groupBy(hits.slice(0, limit), ({ file }) => file)) {
    const view = shown.has(file) ? viewIfText(belay, session, file) : undefined;
    rows.push(belay.nameFor(session, file));
    inFile.sort((a, b) => a.line - b.line);
    for (const [line, onLine] of groupBy(inFile, ({ line }) => line)) {
      const notes = new Set(onLine.flatMap(({ note }) => (note ? `  ^ ${note}` : [])));
      const row = view?.show({ start: line - 1, end: line })[0] ?? `line ${line}`;
      rows.push(anchored ? row : row.replace(/^(\d+)[a-z]+/, "$1:"), ...notes);
    }
  }
  if (hits.length > limit) rows.push(`… and ${count(hits.length - limit, "more result")}.`);
  return rows.join("\n");
}

/** The number, from 1, that an anchor's line has now. Throws, with advice for the model, if it cannot be followed. */
export function resolveAnchor(belay: Belay, session: Session, path: string, anchor: string): number {
  const index = currentView(belay, session, path).locate(leadingAnchor(anchor) ?? "")?.index ?? -1;
  if (index < 0) throw new Error(`${anchor} is not the anchor of a current line of ${path}. Read the line again.`);
  return index + 1;
}
