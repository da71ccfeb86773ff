import { findInText, type SyntaxNode } from "./find.ts";
import { kinds } from "./grammars.ts";
import { commentKinds, languageOf, traitsOf } from "./languages.ts";

const MAX_LINES = 20_000;

/** The last line, counted from 1, of the function, class or statement that starts on `line`. Throws if in doubt. */
export async function blockEnd(file: string, text: string, line: number): Promise<number> {
  const language = languageOf(file);
  const { runs, annotation = "ERROR" } = language ? traitsOf(language) : {};
  if (!language || !runs) throw new Error("Belay cannot find the blocks of this kind of file");
  const lines = text.split("\n");
  if (lines.length > MAX_LINES) throw new Error(`Belay finds blocks only in files of up to ${MAX_LINES} lines`);
  const rules = Object.entries({
    run: kinds(runs),
    comment: kinds(commentKinds(language).join(" ")),
    annotation: kinds(annotation),
    error: kinds("ERROR"),
    // The parser makes up for a missing token with an empty one.
    missing: { kind: runs.split(" ")[0], has: { stopBy: "end", regex: "^$", pattern: "$$TOKEN" } },
  }).map(([id, rule]) => ({ id, language, rule }));
  const [all, marked] = await Promise.all([findInText(text, { language, pattern: "$_" }), findInText(text, { rules })]);
  const where = (rule: string, matches: (node: SyntaxNode) => boolean): SyntaxNode[] =>
    marked.filter((node) => node.rule === rule && matches(node));

  const endFrom = (first: number): number => {
    const indent = lines[first - 1]?.search(/\S/) ?? -1;
    if (indent < 0) throw new Error(`line ${first} is blank`);
    const start = Buffer.byteLength([...lines.slice(0, first - 1), lines[first - 1]?.slice(0, indent)].join("\n"));
    const here = (node: SyntaxNode): boolean => node.start === start;
    const block = all.filter(here)[where("run", here).length];
    if (!block || where("comment", here).length)
      throw new Error(`no function, class or statement starts on line ${first}`);
    const faults = [
      ...where("error", (node) => node.start < block.end && node.end > start),
      ...where("missing", (node) => (node.captures.TOKEN?.start ?? 0) <= block.end),
    ];
    if (faults.length) throw new Error(`a syntax error makes the end of the block at line ${first} uncertain`);
    const [comment] = where("comment", (node) => node.start >= block.end && node.line === block.endLine);
    const rest = Buffer.from(text).toString("utf8", block.end, comment?.start).split("\n", 1)[0] ?? "";
    if (!block.text.endsWith("\n") && !(/^[\s,;]*$/.test(rest) && comment?.line === comment?.endLine))
      throw new Error(`the block at line ${first} shares its last line, ${block.endLine}, with other code`);
    if (!where("annotation", (node) => here(node) && node.end === block.end).length) return block.endLine;
    return endFrom(lines.findIndex((next, index) => index >= block.endLine && next.trim()) + 1);
  };
  return endFrom(line);
}
