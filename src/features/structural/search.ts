import * as z from "zod";
import type { Belay } from "../../core/belay.ts";
import type { ToolContext } from "../../core/tools/tool.ts";
import { openPath } from "../lsp/index.ts";
import { findInFiles, LANGUAGES, type Language, languageOf, type SyntaxNode } from "../syntax/index.ts";

export const MAX_MATCHES = 10_000;

const languageNamed = (name: unknown): unknown =>
  typeof name === "string" ? (languageOf(`a.${name}`) ?? name.toLowerCase()) : name;

export const searchArguments = {
  pattern: z.string().min(1),
  lang: z.preprocess(languageNamed, z.enum(LANGUAGES)),
  paths: z.array(z.string()).min(1).default(["."]).describe("Files and folders"),
  globs: z.array(z.string()).optional().describe("Files to include, or with ! to exclude"),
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

function queryOf({ pattern, rewrite }: Search, language: Language): Parameters<typeof findInFiles>[1] {
  const inContext = looksLikeCall(pattern) && CALL_CONTEXTS[language]?.(pattern);
  return inContext
    ? { language, pattern: inContext, selector: "call_expression", rewrite }
    : { language, pattern, rewrite };
}

/** The matches by file and place. It stops at one more than `MAX_MATCHES`. */
export async function search(belay: Belay, context: ToolContext, args: Search): Promise<SyntaxNode[]> {
  const paths: string[] = [];
  for (const name of args.paths) paths.push(await openPath(belay, context, name));
  const files = { cwd: belay.directory, paths, globs: args.globs, signal: context.signal };
  const matches = new Map<string, SyntaxNode>();
  // To ast-grep TSX is another language, but whoever says TypeScript means both.
  for (const language of args.lang === "typescript" ? (["typescript", "tsx"] as const) : [args.lang]) {
    try {
      for await (const match of findInFiles(files, queryOf(args, language))) {
        if (languageOf(match.file) === language || args.lang !== "typescript")
          matches.set(`${match.file} ${match.start} ${match.end}`, match);
        if (matches.size > MAX_MATCHES) break;
      }
    } catch (error) {
      // A cast in angle brackets is no TSX.
      if (language === args.lang) throw error;
    }
  }
  return [...matches.values()].sort((a, b) => a.file.localeCompare(b.file) || a.start - b.start || b.end - a.end);
}
