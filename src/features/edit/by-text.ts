import { align } from "./align.ts";
import { refusePastedAnchors } from "./by-anchors.ts";
import { type Document, endingAt, parse, type Range, type Revision, toBytes } from "./document.ts";
import { Refusal } from "./refusal.ts";
import type { View } from "./view.ts";

// `trim` would also take the byte A0, which ends characters such as à.
const TRAILING_SPACE = /(?<![ \t])[ \t]+$/;
const OUTER_SPACE = /^[ \t]+|(?<![ \t])[ \t]+$/g;

/** The file after `oldString` is replaced. Line endings need not match, and nor, failing that, need trailing spaces. */
export function reviseByText(view: View, oldString: string, newString: string, replaceAll = false): Revision {
  const { document } = view;
  const [wanted = "", replacement = ""] = [oldString, newString].map((text) => toBytes(text.replaceAll("\r\n", "\n")));
  refusePastedAnchors(view, newString.split("\n"));
  if (!wanted && document.lines.length) throw new Refusal("oldString is empty. To replace a whole file, use write.");

  // Matches are ranges of characters in this text, where each ending is one `\n`.
  const flat = document.lines.join("\n") + (document.endings.at(-1) ? "\n" : "");
  const starts = [0];
  for (const line of document.lines) starts.push((starts.at(-1) as number) + line.length + 1);
  const exact = wanted ? exactMatches(flat, wanted, replaceAll) : [{ start: 0, end: 0 }];
  const matches = exact.length ? exact : looseMatches(document, starts, wanted, flat.length);
  if (!matches.length) throw new Refusal("oldString is not in the file. Read the lines again and copy them exactly.");
  if (matches.length > 1 && !replaceAll) {
    throw new Refusal(`oldString occurs ${matches.length} times. Add the lines around it, or set replaceAll.`);
  }

  const raw = view.content.toString("latin1", document.bom.length);
  let [line, returns] = [0, 0];
  const rawOffset = (offset: number): number => {
    for (; document.endings[line] && (starts[line + 1] as number) <= offset; line++) {
      if (document.endings[line] === "\r\n") returns++;
    }
    return offset + returns;
  };
  const newLines = replacement.split("\n");
  const changed: Range[] = [];
  let [text, copied, added] = [document.bom, 0, 0];
  for (const { start, end } of matches) {
    text += raw.slice(copied, rawOffset(start));
    const first = line;
    copied = rawOffset(end);
    const ending = (offset: number): string => endingAt(document, Math.min(first + offset, line));
    text += newLines.map((part, offset) => (offset ? ending(offset - 1) : "") + part).join("");
    changed.push({
      start: first + added,
      end: first + added + newLines.length - (newLines.at(-1) || !wanted.endsWith("\n") ? 0 : 1),
    });
    added += newLines.length - 1 - (line - first);
  }
  const revised = parse(Buffer.from(text + raw.slice(copied), "latin1"));
  return { document: revised, origins: align(document.lines, revised.lines), changed };
}

/** Matches that overlap make a single replacement ambiguous too. */
function exactMatches(text: string, wanted: string, apart: boolean): Range[] {
  const matches: Range[] = [];
  for (let at = text.indexOf(wanted); at >= 0; at = text.indexOf(wanted, at + (apart ? wanted.length : 1))) {
    matches.push({ start: at, end: at + wanted.length });
  }
  return matches;
}

/** Whole lines that differ only in their trailing spaces. Throws for ones that are indented another way. */
function looseMatches({ lines }: Document, starts: number[], wanted: string, size: number): Range[] {
  const want = wanted.replace(/\n$/, "").split("\n");
  const found = runsOf(lines, want, TRAILING_SPACE);
  const indented = found.length ? [] : runsOf(lines, want, OUTER_SPACE);
  // The new text is written as given, and would be as wrongly indented as the old.
  if (indented.length) throw new Refusal("oldString is indented differently in the file.", indented.slice(0, 3));
  return found.map(({ start, end }) => ({
    start: starts[start] as number,
    end: Math.min((starts[end] as number) - (wanted.endsWith("\n") ? 0 : 1), size),
  }));
}

/** Where `lines` hold the `wanted` ones, apart from what is `ignored` in each. */
function runsOf(lines: string[], wanted: string[], ignored: RegExp): Range[] {
  const bare = (line: string): string => line.replace(ignored, "");
  const [have, want] = [lines.map(bare), wanted.map(bare)];
  const runs: Range[] = [];
  if (!want.some(Boolean)) return runs;
  for (let start = 0; start + want.length <= have.length; start++) {
    if (!want.every((line, offset) => line === have[start + offset])) continue;
    runs.push({ start, end: start + want.length });
    start += want.length - 1;
  }
  return runs;
}
