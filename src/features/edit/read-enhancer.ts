import type { Belay } from "../../core/belay.ts";
import type { Hook } from "../../core/feature.ts";
import type { Session } from "../../core/session.ts";
import { viewIfText } from "./anchors.ts";
import { toText } from "./document.ts";
import { usesAnchors } from "./settings.ts";
import { MAX_SHOWN_CHARACTERS, type View } from "./view.ts";

const NUMBERED = /^(\d+): /;
const NOT_UTF8 = "\uFFFD can stand for bytes that are not UTF-8. edit keeps them on the lines that you leave alone.";
const HIT = /^ {2}Line (\d+): (.*)$/s;

/**
 * Puts anchors on the `42: text` rows of a read. They are written anew from the file, so that an anchor stands for
 * exactly the text beside it, even if the file changed a moment ago.
 */
export function anchorRead(view: View, output: string): string {
  const rows = output.split("\n");
  const from = rows.findIndex((row) => NUMBERED.test(row));
  // A host may break lines at a lone CR. Where those are all there is, Belay would show one long line.
  if (from < 0 || (view.ids.length === 1 && view.document.lines[0]?.includes("\r"))) return output;
  const first = Number.parseInt(rows[from] as string, 10);
  let count = 1;
  while (rows[from + count]?.startsWith(`${first + count}: `)) count++;
  const shown = view.show({ start: first - 1, end: first - 1 + count });
  return [...rows.slice(0, from), ...shown, ...rows.slice(from + count)].join("\n");
}

/** Puts anchors on the hits of a search, which stand under their file's path. */
function anchorHits(belay: Belay, session: Session, output: string): string {
  let view: View | undefined;
  const rows = output.split("\n").map((row) => {
    const [, number, text] = HIT.exec(row) ?? [];
    if (text === undefined) {
      if (row.endsWith(":")) view = viewIfText(belay, session, row.slice(0, -1));
      return row;
    }
    const index = Number(number) - 1;
    const line = view?.document.lines[index];
    const visible = (whole: string): string => whole.slice(0, MAX_SHOWN_CHARACTERS).trim();
    const isAsShown = line !== undefined && visible(toText(line)) === visible(text);
    return (isAsShown && view?.show({ start: index, end: index + 1 })[0]) || row;
  });
  return rows.join("\n");
}

export const readEnhancer = (belay: Belay): Hook => ({
  name: "hashline-read-enhancer",
  afterTool({ session, call, output }) {
    if (!usesAnchors(belay, session)) return;
    if (call.kind === "search") return { output: anchorHits(belay, session, output) };
    const view = call.kind === "read" && call.paths[0] && viewIfText(belay, session, call.paths[0]);
    if (!view) return;
    return { output: anchorRead(view, output), context: output.includes("\uFFFD") ? NOT_UTF8 : undefined };
  },
});
