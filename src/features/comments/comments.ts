import { commentKinds, findInText, type Language } from "../syntax/index.ts";

/** A block comment, or line comments that follow one another. */
export interface Comment {
  /** From 1. */
  line: number;
  /** As written, with its markers. */
  source: string;
  /** Without its markers, on one line. */
  text: string;
  /** The line of code that it stands beside or above. */
  code: string;
  isTrailing: boolean;
}

const MARKERS = /^\s*(?:\/\/+|\/\*+|#+|--+|<!--|\*(?!\/))|(?:\*+\/|-->)\s*$/g;

export async function findComments(source: string, language: Language): Promise<Comment[]> {
  const bytes = Buffer.from(source);
  const lines = source.split("\n");
  const comments: Comment[] = [];
  let [lastLine, lastEnd] = [0, 0];
  for (const node of await findInText(source, { language, kinds: commentKinds(language) })) {
    const ending = lines[node.endLine - 1]?.trimEnd() ?? "";
    const written = node.text.trimEnd();
    // One inside a line of code, as in `f(/* retry */ true)`, labels what follows it.
    if (node.start < lastEnd || !ending.endsWith(written.split("\n").at(-1) as string)) continue;
    const before = bytes.toString("utf8", bytes.lastIndexOf("\n", node.start) + 1, node.start).trim();
    const text = written
      .split("\n")
      .map((line) => line.replace(MARKERS, "").trim())
      .join(" ")
      .trim();
    const code = before || (lines[node.endLine] ?? "");
    const above = comments.at(-1);
    if (above && !before && !above.isTrailing && node.line === lastLine + 1) {
      Object.assign(above, { source: `${above.source}\n${written}`, text: `${above.text} ${text}`.trim(), code });
    } else comments.push({ line: node.line, source: written, text, code, isTrailing: Boolean(before) });
    [lastLine, lastEnd] = [node.endLine, node.end];
  }
  return comments;
}
