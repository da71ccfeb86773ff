import { resolve } from "node:path";
import { astGrep, type Run } from "./ast-grep.ts";
import type { Language } from "./languages.ts";

/** A rule in ast-grep's rule language. */
export type Rule = Record<string, unknown>;

export type Query =
  | { language: Language; kinds: string[] }
  /** `selector` names the kind of the node to match, where the pattern needs code around it to parse. */
  | { language: Language; pattern: string; selector?: string; rewrite?: string }
  /** Named rules, run in one pass. */
  | { rules: { id: string; language: Language; rule: Rule; constraints?: Record<string, Rule> }[] };

export interface Span {
  text: string;
  /** Lines count from 1, and `endLine` is the last that holds any of the text. */
  line: number;
  endLine: number;
  /** Offsets in the UTF-8 bytes of the source. */
  start: number;
  end: number;
}

export interface SyntaxNode extends Span {
  /** The absolute path, for a search in files. */
  file: string;
  /** The id of the rule that matched. */
  rule?: string;
  /** What each `$NAME` matched. */
  captures: Record<string, Span>;
  replacement?: { text: string; start: number; end: number };
}

export interface Files {
  cwd: string;
  /** Files and folders. In a folder, hidden and git-ignored files are left out. */
  paths: string[];
  /** Globs of files and folders to leave out. */
  exclude?: string[];
  signal?: AbortSignal;
}

interface RawSpan {
  text: string;
  range: { byteOffset: { start: number; end: number }; start: { line: number }; end: { line: number } };
}

interface RawMatch extends RawSpan {
  file: string;
  ruleId?: string;
  metaVariables?: { single: Record<string, RawSpan> };
  replacement?: string;
  replacementOffsets?: { start: number; end: number };
}

/** The matching nodes of a text, in order, with outer ones first. */
export async function findInText(input: string, query: Query): Promise<SyntaxNode[]> {
  const nodes: SyntaxNode[] = [];
  for await (const node of find(query, ["--stdin"], { input })) nodes.push(node);
  return nodes.sort((a, b) => a.start - b.start || b.end - a.end);
}

/** The matching nodes of files, as they are found. */
export function findInFiles(files: Files, query: Query): AsyncGenerator<SyntaxNode> {
  const globs = files.exclude?.map((glob) => `--globs=!${glob}`) ?? [];
  return find(query, [...globs, "--", ...files.paths], { cwd: files.cwd, signal: files.signal });
}

async function* find(query: Query, source: string[], run: Run): AsyncGenerator<SyntaxNode> {
  const [command, ...args] = argumentsFor(query);
  for await (const match of astGrep<RawMatch>(command, [...args, ...source], run)) {
    if (match.ruleId === "unused-suppression") continue;
    const captures = Object.entries(match.metaVariables?.single ?? {}).map(([name, raw]) => [name, spanOf(raw)]);
    yield {
      ...spanOf(match),
      file: resolve(run.cwd ?? "", match.file),
      rule: match.ruleId,
      captures: Object.fromEntries(captures),
      replacement: match.replacementOffsets && { text: match.replacement ?? "", ...match.replacementOffsets },
    };
  }
}

function argumentsFor(query: Query): [string, ...string[]] {
  if ("rules" in query) {
    return ["scan", `--inline-rules=${query.rules.map((rule) => JSON.stringify(rule)).join("\n---\n")}`];
  }
  const { language, ...rest } = query;
  const options = Object.entries("kinds" in rest ? { kind: rest.kinds.join(", ") } : rest);
  return [
    "run",
    `--lang=${language}`,
    ...options.flatMap(([name, value]) => (value === undefined ? [] : `--${name}=${value}`)),
  ];
}

const spanOf = ({ text, range }: RawSpan): Span => ({
  text,
  line: range.start.line + 1,
  endLine: range.end.line + (text.endsWith("\n") ? 0 : 1),
  ...range.byteOffset,
});
