const CONTEXT = 3;
/** A longer edit script takes seconds to find, so the changed stretch is shown whole. */
const MAX_EDITS = 1000;

const linesOf = (content?: Buffer): string[] => content?.toString().match(/[^\n]*\n|[^\n]+/g) ?? [];

export async function unifiedDiff(path: string, before: Buffer | undefined, after: Buffer): Promise<string> {
  const { formatPatch, structuredPatch } = await import("diff");
  const [a, b] = [linesOf(before), linesOf(after)];
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && a[head] === b[head]) head++;
  while (tail < shorter - head && a.at(-1 - tail) === b.at(-1 - tail)) tail++;

  const skipped = Math.max(head - CONTEXT, 0);
  const middle = (lines: string[]): string => lines.slice(skipped, lines.length - tail + CONTEXT).join("");
  const limits = { context: CONTEXT, maxEditLength: MAX_EDITS };
  const found = structuredPatch(path, path, middle(a), middle(b), undefined, undefined, limits)?.hunks;
  for (const hunk of found ?? []) {
    hunk.oldStart += skipped;
    hunk.newStart += skipped;
  }
  // Failing that, the whole stretch is one hunk.
  const marked = (lines: string[], mark: string): string[] =>
    lines.slice(head, lines.length - tail).map((line) => mark + line.replace(/\n$/, ""));
  const [oldLines, newLines] = [a.length - head - tail, b.length - head - tail];
  const hunks = found ?? [
    { oldStart: head + 1, newStart: head + 1, oldLines, newLines, lines: [...marked(a, "-"), ...marked(b, "+")] },
  ];
  return formatPatch({ oldFileName: path, newFileName: path, oldHeader: undefined, newHeader: undefined, hunks });
}

/** The lines that a diff adds, counted from 1. Where it only removes some, the line that follows them. */
export async function changedLinesOf(diff: string): Promise<number[]> {
  const { parsePatch } = await import("diff");
  const changed: number[] = [];
  for (const { newStart, lines } of parsePatch(diff)[0]?.hunks ?? []) {
    let line = newStart;
    for (const [index, text] of lines.entries()) {
      if (text.startsWith("+") || (text.startsWith(" ") && lines[index - 1]?.startsWith("-"))) changed.push(line);
      if (/^[ +]/.test(text)) line++;
    }
  }
  return changed;
}
