import { diffArrays } from "diff";
import type { Diagnostic } from "vscode-languageserver-protocol";
import { groupBy } from "../../core/util/group-by.ts";
import { linesOf, messageText } from "./text.ts";

const DIFF_LIMIT_MS = 300;

export interface Report {
  text: string;
  diagnostics: Diagnostic[];
}

/** The diagnostics of `after` that are none of those of `before`, wherever these have moved. */
export function introduced(before: Report, after: Report): Diagnostic[] {
  const [oldLines, newLines] = [linesOf(before.text), linesOf(after.text)];
  const [oldPlaces, newPlaces] = places(oldLines, newLines);
  const describe = (lines: string[], at: number[]) => (diagnostic: Diagnostic) => ({
    diagnostic,
    // A message may name another line, which moves too.
    what: `${diagnostic.code} ${messageText(diagnostic).replace(/(line |:)\d+/g, "$1")}`,
    place: at[diagnostic.range.start.line],
    text: lines[diagnostic.range.start.line]?.trim(),
  });
  let old = before.diagnostics.map(describe(oldLines, oldPlaces));
  let fresh = after.diagnostics.map(describe(newLines, newPlaces));
  // The same error on the same line, then on a line that moved, then on a line that was rewritten.
  for (const fields of [["place", "text"], ["text"], ["place"]] as const) {
    const keyOf = (item: (typeof old)[number]): string => JSON.stringify([item.what, fields.map((name) => item[name])]);
    const waiting = groupBy(old, keyOf);
    fresh = fresh.filter((item) => !waiting.get(keyOf(item))?.pop());
    old = [...waiting.values()].flat();
  }
  return fresh.map(({ diagnostic }) => diagnostic);
}

/** The lines of `before`, counted from 1, that are gone from `after` or have new ones right after them. */
export function changedLines(before: string, after: string): number[] {
  let line = 0;
  return runs(linesOf(before), linesOf(after)).flatMap(({ added, removed, value }) => {
    if (added) return [line];
    const numbers = value.map(() => ++line);
    return removed ? numbers : [];
  });
}

/** A number for each line of both texts, shared by the two copies of a kept line and by all lines of one change. */
function places(oldLines: string[], newLines: string[]): [number[], number[]] {
  const [oldPlaces, newPlaces]: [number[], number[]] = [[], []];
  let place = 0;
  for (const { added, removed, value } of runs(oldLines, newLines)) {
    for (const _ of value) {
      const here = added || removed ? -place - 1 : ++place;
      if (!added) oldPlaces.push(here);
      if (!removed) newPlaces.push(here);
    }
  }
  return [oldPlaces, newPlaces];
}

/** Texts that differ too much to compare in time count as one change. */
function runs(oldLines: string[], newLines: string[]): { added?: boolean; removed?: boolean; value: string[] }[] {
  return (
    diffArrays(oldLines, newLines, { timeout: DIFF_LIMIT_MS }) ?? [
      { removed: true, value: oldLines },
      { added: true, value: newLines },
    ]
  );
}
