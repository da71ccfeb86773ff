import { isUtf8 } from "node:buffer";
import type { MeasuredEdit } from "./blocks.ts";
import { applySplices, type Range, type Revision, type Splice, toBytes, toText } from "./document.ts";
import { Refusal } from "./refusal.ts";
import type { LineEdit } from "./request.ts";
import { leadingAnchor } from "./tags.ts";
import { MAX_SHOWN_CHARACTERS, type View } from "./view.ts";

const MAX_REASONS = 10;

/** At one place, what follows the line above comes first, then what precedes the line below, then that line. */
const rank = ({ op }: LineEdit): number => (op === "append" ? 0 : op === "prepend" ? 1 : 2);

/** The file after a batch of edits. Throws one `Refusal` for all of them that cannot be placed. */
export function reviseByAnchors(view: View, edits: MeasuredEdit[]): Revision {
  for (const { lines } of edits) refusePastedAnchors(view, lines);
  const refusals: Refusal[] = [];
  const placed = edits.flatMap((edit) => {
    try {
      return { ...place(view, edit), lines: edit.lines.map(toBytes), edit };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refusals.push(error);
      return [];
    }
  });
  if (refusals.length) {
    const reasons = [...new Set(refusals.map(({ message }) => message))].slice(0, MAX_REASONS);
    const lines = refusals.flatMap((refusal) => refusal.lines);
    throw new Refusal(reasons.join("\n"), lines);
  }
  placed.sort((a, b) => a.start - b.start || rank(a.edit) - rank(b.edit));
  placed.reduce((above, below) => {
    if (below.start >= above.end) return below;
    throw new Refusal(`The edits at ${above.edit.pos} and ${below.edit.pos} overlap. Merge them into one.`);
  });
  return applySplices(view.document, placed);
}

export function refusePastedAnchors(view: View, lines: string[]): void {
  for (const line of lines) {
    const anchor = leadingAnchor(line);
    if (anchor && view.locate(anchor)) {
      throw new Refusal(`The new text holds this file's anchor ${anchor}. Send the lines without their anchors.`);
    }
  }
}

function place(view: View, edit: MeasuredEdit): Omit<Splice, "lines"> {
  const { op, pos } = edit;
  if (op !== "append" && op !== "prepend") {
    const range = verifiedRange(view, edit);
    refuseBlindReplacement(view, range, edit.lines);
    return { ...range, anchor: range.start };
  }
  const edge = op === "append" ? view.ids.length - 1 : 0;
  const anchor = pos ? verifiedRange(view, { ...edit, end: pos }).start : edge;
  const gap = op === "append" ? anchor + 1 : anchor;
  return { start: gap, end: gap, anchor };
}

function verifiedRange(view: View, { pos = "", end = pos, blockLines }: MeasuredEdit): Range {
  const [first, last] = [view.locate(pos), view.locate(end)];
  if (!first || !last || first.index < 0 || last.index < 0) {
    const [anchor, found] = first && first.index >= 0 ? [end, last] : [pos, first];
    const places = [view.whereabouts(pos), view.whereabouts(end)];
    throw new Refusal(
      found
        ? `Line ${anchor} has changed since it was shown, or cannot be told from lines like it.`
        : `${anchor} is not a current anchor of this file.`,
      [{ start: Math.min(...places), end: Math.max(...places) + 1 }],
    );
  }
  if (last.index < first.index) throw new Refusal(`end ${end} comes before pos ${pos}.`);
  const range = { start: first.index, end: last.index + (blockLines ?? 1) };
  if (view.firstUnseen({ ...range, start: range.start + 1 }, Math.max(first.round, last.round)) >= 0) {
    const where = blockLines ? `of the block at ${pos}` : `between ${pos} and ${end}`;
    throw new Refusal(`Lines ${where} have changed, or were not shown.`, [range]);
  }
  return range;
}

/** The model cannot write back what it was not shown. */
function refuseBlindReplacement(view: View, { start, end }: Range, replacement: string[]): void {
  const hasPlaceholder = replacement.some((line) => line.includes("\uFFFD"));
  for (const [offset, line] of view.document.lines.slice(start, end).entries()) {
    const refusal = (why: string): Refusal =>
      new Refusal(`Line ${start + offset + 1} ${why}. Change part of it with oldString and newString.`);
    if (line.length > MAX_SHOWN_CHARACTERS && toText(line).length > MAX_SHOWN_CHARACTERS)
      throw refusal("was shown cut short, so it cannot be replaced");
    if (hasPlaceholder && !isUtf8(Buffer.from(line, "latin1")))
      throw refusal("has bytes that are not UTF-8, which \uFFFD would destroy");
  }
}
