import type { Range, Revision } from "./document.ts";
import type { View } from "./view.ts";

const REFUSAL_CONTEXT = 2;
const MAX_LINES = 150;
/** Of a longer stretch of its own new text, the model is shown the ends. */
const MAX_OWN_LINES = 12;
const GAP = "…";

/** A revision at the moment that it was written. A formatter may have run since. */
export interface Written extends Revision {
  /** The identity of each of its lines. */
  ids: Int32Array;
  formerLines: string[];
  /** For each former line, 1 if it had been shown. */
  seen: Uint8Array;
}

export function describeRefusal(view: View, message: string, lines: Range[]): string {
  const around = lines.map(({ start, end }) => ({ start: start - REFUSAL_CONTEXT, end: end + REFUSAL_CONTEXT }));
  const shown = listing(view, around);
  return `${message}\nNothing was written.${shown && ` The lines now:\n${shown}`}`;
}

/** The changed lines with fresh anchors, between their neighbours. */
export function describeChanges(view: View, { changed, origins, ids, seen }: Written): string {
  const places = view.ids === ids ? undefined : new Map(Array.from(view.ids, (id, index) => [id, index]));
  const nearestKept = (from: number, step: number): [index: number, wasSeen: boolean] => {
    for (let index = from; index >= 0 && index < ids.length; index += step) {
      const place = places ? places.get(ids[index] as number) : index;
      if (place !== undefined) return [place, seen[origins[index] as number] === 1];
    }
    return [step < 0 ? -1 : view.ids.length, false];
  };
  const ranges = changed.slice(0, MAX_LINES).flatMap((change) => {
    // A neighbour that the model has not seen may be one that it is not allowed to read.
    const [[above, showAbove], [below, showBelow]] = [nearestKept(change.start - 1, -1), nearestKept(change.end, 1)];
    const [start, end] = [showAbove ? above : above + 1, showBelow ? below + 1 : below];
    if (places || end - start <= MAX_OWN_LINES) return { start, end };
    for (let index = start; index < end; index++) view.anchor(index);
    return [
      { start, end: start + MAX_OWN_LINES / 3 },
      { start: end - MAX_OWN_LINES / 3, end },
    ];
  });
  return listing(view, ranges);
}

/** Points out new text that starts or ends with the lines beside it, unless the old text did too. */
export function describeDoubling({ document: { lines }, changed, origins, formerLines }: Written): string[] {
  const repeats = (text: string[], at: number, size: number): boolean => {
    const [upper, lower] = [at - size, at].map((from) => text.slice(from, from + size).map((line) => line.trim()));
    return at >= size && String(upper) === String(lower) && Boolean(upper?.some(Boolean));
  };
  return changed.slice(0, MAX_LINES).flatMap(({ start, end }) => {
    const seams = [
      { at: start, formerly: (origins[start - 1] ?? -2) + 1, side: "above" },
      { at: end, formerly: origins[end] ?? -1, side: "below" },
    ];
    return seams.flatMap(({ at, formerly, side }) => {
      // Closing brackets in a row are usual, so one line must repeat with its indentation, or hold a word.
      const size = [1, 2, 3].find(
        (size) =>
          size <= end - start &&
          repeats(lines, at, size) &&
          (lines[at - size] === lines[at] || /\w/.test(lines[at] as string)) &&
          !repeats(formerLines, formerly, size),
      );
      return size ? `Check lines ${at - size + 1}-${at + size}: your text doubles what already stood ${side} it.` : [];
    });
  });
}

function listing(view: View, ranges: Range[]): string {
  const rows: string[] = [];
  let next = 0;
  for (const range of ranges.toSorted((a, b) => a.start - b.start)) {
    const [start, end] = [Math.max(range.start, next), Math.min(range.end, view.ids.length)];
    if (start >= end) continue;
    if (rows.length && start > next) rows.push(GAP);
    next = Math.min(end, start + Math.max(MAX_LINES - rows.length, 0));
    rows.push(...view.show({ start, end: next }));
    if (next < end) return [...rows, `${GAP} Read on from line ${next + 1} for more.`].join("\n");
  }
  return rows.join("\n");
}
