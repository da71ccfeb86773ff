import type { Belay } from "../../core/belay.ts";
import type { Session } from "../../core/session.ts";
import { readBytes } from "../../core/system/files.ts";
import { usesAnchors } from "./settings.ts";
import { leadingAnchor } from "./tags.ts";
import type { View } from "./view.ts";
import { viewOf } from "./views.ts";

/** A session's view of a file as it is now. Throws for one that is missing, binary or too large. */
export function currentView(belay: Belay, session: Session, path: string): View {
  const content = readBytes(path);
  if (!content) throw new Error(`${path} does not exist.`);
  const view = viewOf(belay, session, path);
  view.sync(content);
  return view;
}

/**
 * One string for each of these lines, which count from 1: `42ab text`, or `42: text` for a model that gets no
 * anchors. The caller answers for the permission to read the file.
 */
export function showLines(belay: Belay, session: Session, path: string, numbers: number[]): string[] {
  const view = currentView(belay, session, path);
  const anchored = usesAnchors(belay, session);
  return numbers.map((number) => {
    const [line = `${number}:`] = view.show({ start: number - 1, end: number });
    return anchored ? line : line.replace(/^(\d+)[a-z]+/, "$1:");
  });
}

/** The number, from 1, that an anchor's line has now. Throws, with advice for the model, if it cannot be followed. */
export function resolveAnchor(belay: Belay, session: Session, path: string, anchor: string): number {
  const index = currentView(belay, session, path).locate(leadingAnchor(anchor) ?? "")?.index ?? -1;
  if (index < 0) throw new Error(`${anchor} is not the anchor of a current line of ${path}. Read the line again.`);
  return index + 1;
}
