import picomatch from "picomatch";
import * as z from "zod";
import { readText } from "../../core/system/files.ts";
import { count } from "../../core/util/text.ts";
import type { FileAccess, Hit } from "../edit/index.ts";
import {
  findInFiles,
  INSTALLED_FOLDERS,
  LANGUAGES,
  type Language,
  languageOf,
  type Query,
  type SyntaxNode,
} from "../syntax/index.ts";

export const MAX_MATCHES = 10_000;
const SHOWN_LINES = 300;
/** Of a match that is longer than this, the start is enough. */
const LINES_PER_MATCH = 5;

const languageNamed = (name: unknown): unknown =>
  typeof name === "string" ? (languageOf(`a.${name}`) ?? name.toLowerCase()) : name;

export const searchArguments = {
  pattern: z.string().min(1),
  lang: z.preprocess(languageNamed, z.enum(LANGUAGES)),
  paths: z.array(z.string()).min(1).default(["."]).describe("Files and folders"),
  globs: z.array(z.string().min(1)).optional().describe("Files to include, or with ! to exclude"),
};

export type Search = z.infer<z.ZodObject<typeof searchArguments>> & { rewrite?: string };

/** Alone, a call parses as a conversion in Go and as a declaration in C. Inside a function it is a call. */
const CALL_CONTEXTS: Partial<Record<Language, (call: string) => string>> = {
  c: (call) => `void f() { ${call}; }`,
  cpp: (call) => `void f() { ${call}; }`,
  go: (call) => `func f() { ${call} }`,
};

const looksLikeCall = (pattern: string): boolean =>
  /^(?:[\w$]+(?:\.|->|::))*[\w$]+\(\)$/.test(pattern.trim().replace(/\((?:[^()]|\([^()]*\))*\)$/, "()"));

function queryOf({ pattern, rewrite }: Search, language: Language): Query {
  const inContext = looksLikeCall(pattern) && CALL_CONTEXTS[language]?.(pattern);
  return { language, pattern, rewrite, ...(inContext && { pattern: inContext, selector: "call_expression" }) };
}

/** The matches by file and place. It stops at one more than `MAX_MATCHES`. */
export async function search(access: FileAccess, args: Search): Promise<SyntaxNode[]> {
  const paths: string[] = [];
  for (const name of args.paths) paths.push(await access.open(name));
  const { globs = [] } = args;
  const exclude = [...INSTALLED_FOLDERS, ...globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1))];
  const files = { cwd: access.directory, paths, exclude, signal: access.context.signal };
  // Given a glob to include, ast-grep would search what git ignores too.
  const include = globs
    .filter((glob) => !glob.startsWith("!"))
    .map((glob) => picomatch(glob, { dot: true, basename: !glob.includes("/") }));
  const isIncluded = (file: string): boolean => !include.length || include.some((fits) => fits(access.nameOf(file)));
  const matches = new Map<string, SyntaxNode>();
  // To ast-grep TSX is another language, but whoever says TypeScript means both.
  for (const language of args.lang === "typescript" ? (["typescript", "tsx"] as const) : [args.lang]) {
    try {
      for await (const match of findInFiles(files, queryOf(args, language))) {
        if (isIncluded(match.file) && (languageOf(match.file) === language || args.lang !== "typescript"))
          matches.set(`${match.file} ${match.start} ${match.end}`, match);
        if (matches.size > MAX_MATCHES) break;
      }
    } catch (error) {
      // A cast in angle brackets is no TSX.
      if (language === args.lang || access.context.signal.aborted) throw error;
    }
  }
  return [...matches.values()].sort((a, b) => a.file.localeCompare(b.file) || a.start - b.start || b.end - a.end);
}

/** The start of each match, with `context` lines around it. */
export async function showMatches(access: FileAccess, args: Search & { context: number }): Promise<string> {
  const found = await search(access, args);
  // Even whether a pattern matches tells what a file holds.
  const allowed = await access.readable(found.map(({ file }) => file));
  const matches = found.filter(({ file }) => allowed.has(file));
  if (!matches.length) return "No matches.";
  const lengths = new Map([...allowed].map((file) => [file, (readText(file) ?? "").trimEnd().split("\n").length]));
  const lines = new Map<string, Hit>();
  for (const { file, line, endLine } of matches) {
    const last = Math.min(Math.min(endLine, line + LINES_PER_MATCH - 1) + args.context, lengths.get(file) ?? 0);
    for (let at = Math.max(line - args.context, 1); at <= last; at++) lines.set(`${file} ${at}`, { file, line: at });
  }
  const amount = found.length > MAX_MATCHES ? `Over ${MAX_MATCHES} places` : count(matches.length, "place");
  return `${amount}.\n${await access.list([...lines.values()], SHOWN_LINES)}`;
}
