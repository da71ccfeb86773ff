import { findInText, type Rule, type SyntaxNode } from "./find.ts";
import { commentKinds, type Language, languageOf } from "./languages.ts";

/** Nodes that hold a run of statements, and so start where the first of these does. The root comes first. */
const RUNS: Partial<Record<Language, string>> = {
  bash: "program",
  c: "translation_unit",
  cpp: "translation_unit",
  csharp: "compilation_unit",
  css: "stylesheet",
  go: "source_file statement_list",
  java: "program",
  javascript: "program",
  json: "document",
  kotlin: "source_file statements import_list",
  lua: "chunk block",
  php: "program",
  python: "module block",
  ruby: "program body_statement then do block_body",
  rust: "source_file",
  swift: "source_file statements",
  tsx: "program",
  typescript: "program",
};

/** Nodes that stand beside what they annotate, not inside it. */
const ANNOTATIONS: Partial<Record<Language, string>> = {
  rust: "attribute_item",
  tsx: "decorator",
  typescript: "decorator",
};

const MAX_LINES = 20_000;

const ofKinds = (kinds: string[]): Rule => ({ any: kinds.map((kind) => ({ kind })) });

/** The last line, counted from 1, of the function, class or statement that starts on `line`. Throws if in doubt. */
export async function blockEnd(file: string, text: string, line: number): Promise<number> {
  const language = languageOf(file);
  const runs = language && RUNS[language]?.split(" ");
  if (!runs) throw new Error("Belay cannot find the blocks of this kind of file");
  const lines = text.split("\n");
  if (lines.length > MAX_LINES) throw new Error(`Belay finds blocks only in files of up to ${MAX_LINES} lines`);
  const rules = Object.entries({
    run: ofKinds(runs),
    comment: ofKinds(commentKinds(language)),
    annotation: ofKinds([ANNOTATIONS[language] ?? "ERROR"]),
    error: ofKinds(["ERROR"]),
    // The parser makes up for a missing token with an empty one.
    missing: { kind: runs[0], has: { stopBy: "end", regex: "^$", pattern: "$$TOKEN" } },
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
