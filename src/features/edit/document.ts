/**
 * A file as lines. Its strings hold one character for each byte, so that bytes which are not UTF-8 come through
 * untouched; `toBytes` and `toText` convert at the edge.
 */
export interface Document {
  bom: string;
  lines: string[];
  /** Each line's own ending. The last is empty when the file has no final newline. */
  endings: string[];
}

const MAX_LINES = 1_000_000;
export const BOM = "\xEF\xBB\xBF";
const NOT_ASCII = /[^\0-\x7F]/;

export const toBytes = (text: string): string => (NOT_ASCII.test(text) ? Buffer.from(text).toString("latin1") : text);

export const toText = (bytes: string): string =>
  NOT_ASCII.test(bytes) ? Buffer.from(bytes, "latin1").toString() : bytes;

export function parse(content: Buffer): Document {
  if (content.includes(0)) throw new Error("The file holds NUL bytes, so it is binary or UTF-16, and not UTF-8 text.");
  const whole = content.toString("latin1");
  const bom = whole.startsWith(BOM) ? BOM : "";
  const lines = whole.slice(bom.length).split("\n", MAX_LINES + 2);
  const unended = lines.pop();
  if (lines.length > MAX_LINES) throw new Error(`The file has more than ${MAX_LINES} lines, which is too many.`);
  const endings = lines.map((line, index): string => {
    if (!line.endsWith("\r")) return "\n";
    lines[index] = line.slice(0, -1);
    return "\r\n";
  });
  if (unended) {
    lines.push(unended);
    endings.push("");
  }
  return { bom, lines, endings };
}

export const serialize = ({ bom, lines, endings }: Document): Buffer =>
  Buffer.from(bom + lines.map((line, index) => line + endings[index]).join(""), "latin1");

/** The ending for new text at a line: its own or, where it has none, that of the line above. */
export const endingAt = ({ endings }: Document, index: number): string => endings[index] || endings[index - 1] || "\n";

/** Lines from `start` up to, not including, `end`. They count from 0. */
export interface Range {
  start: number;
  end: number;
}

export interface Splice extends Range {
  lines: string[];
  /** The line whose ending the first new line takes. */
  anchor: number;
}

export interface Revision {
  document: Document;
  /** For each line, the index that it had before, or -1 if it is new. */
  origins: Int32Array;
  /** Where the new text stands. */
  changed: Range[];
}

/** Applies splices that are in order and do not overlap. */
export function applySplices(before: Document, splices: Splice[]): Revision {
  const lines: string[] = [];
  const endings: string[] = [];
  const origins: number[] = [];
  const changed: Range[] = [];
  let next = 0;
  const keepUntil = (end: number): void => {
    for (; next < end; next++) {
      lines.push(before.lines[next] as string);
      endings.push(endingAt(before, next));
      origins.push(next);
    }
  };
  for (const splice of splices) {
    keepUntil(splice.start);
    changed.push({ start: lines.length, end: lines.length + splice.lines.length });
    const lastOffset = Math.max(splice.end - splice.start - 1, 0);
    for (const [offset, line] of splice.lines.entries()) {
      lines.push(line);
      endings.push(endingAt(before, splice.anchor + Math.min(offset, lastOffset)));
      origins.push(-1);
    }
    next = splice.end;
  }
  keepUntil(before.lines.length);
  // An empty last line exists only through its ending.
  if (before.endings.at(-1) === "" && lines.at(-1)) endings[endings.length - 1] = "";
  return { document: { bom: before.bom, lines, endings }, origins: Int32Array.from(origins), changed };
}
