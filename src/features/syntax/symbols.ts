import { readText } from "../../core/system/files.ts";
import { findInFiles, findInText, type Query, type Span, type SyntaxNode } from "./find.ts";
import { GRAMMARS } from "./grammars.ts";
import { extensionsOf, type Language, languageOf } from "./languages.ts";

/** Keeps a command line well below the system's limit. */
const FILES_PER_RUN = 500;
const MAX_FILES = 3000;
/** A file with a line this long is taken for minified, and holds no symbols. */
const MINIFIED = /^.{10000}/m;

/** A name where it is defined or called. Lines count from 1. */
export interface Mention {
  file: string;
  name: string;
  line: number;
  /** The offset of the name's end in the file's bytes. */
  at: number;
}

export interface Definition extends Mention, Pick<Span, "start" | "end" | "endLine"> {
  isFunction: boolean;
  /** It repeats a name whose home is elsewhere, as a prototype, a constructor, an export or an `impl` block does. */
  isSecondary: boolean;
  startLine: number;
  /** Its text up to the body, or its first line. */
  header: string;
  body?: Pick<Span, "line" | "endLine">;
}

export interface Symbols {
  /** In the order of the file, outer ones first. */
  definitions: Definition[];
  calls: Mention[];
}

/** Whether a name is this word, apart from signs as in `#private` or `empty?`. */
export const isNamed = ({ name }: Mention, word: string): boolean => name.replace(/[#?!]/g, "") === word;

/** The endings of the files whose definitions and calls can be read. */
export const symbolExtensions = (): string[] => (Object.keys(GRAMMARS) as Language[]).flatMap(extensionsOf);

/** The definitions in each file, and the calls: none, all, or those of the given names. */
export async function symbolsInFiles(
  files: string[],
  { calls = false, signal }: { calls?: boolean | string[]; signal?: AbortSignal } = {},
): Promise<Map<string, Symbols>> {
  const byFile = new Map<string, Symbols>(files.map((file) => [file, { definitions: [], calls: [] }]));
  if (files.length > MAX_FILES) throw new Error(`That takes reading ${files.length} files; the limit is ${MAX_FILES}.`);
  const known = files.filter((file) => hasGrammar(file) && !MINIFIED.test(readText(file) ?? ""));
  for (let first = 0; first < known.length; first += FILES_PER_RUN) {
    const paths = known.slice(first, first + FILES_PER_RUN);
    for await (const node of findInFiles({ cwd: "/", paths, signal }, queryFor(paths, calls))) {
      const symbols = byFile.get(node.file);
      if (node.rule?.startsWith("calls")) symbols?.calls.push(...mentionOf(node));
      else symbols?.definitions.push(...definitionOf(node));
    }
  }
  for (const symbols of byFile.values()) symbols.definitions.sort((a, b) => a.start - b.start || b.end - a.end);
  return byFile;
}

/** The definitions in `text`, read as the content of `file`. */
export async function definitionsInText(file: string, text: string): Promise<Definition[]> {
  if (!hasGrammar(file) || MINIFIED.test(text)) return [];
  const nodes = await findInText(text, queryFor([file], false));
  return nodes.flatMap((node) => definitionOf({ ...node, file }));
}

const hasGrammar = (file: string): boolean => (languageOf(file) ?? "") in GRAMMARS;

function queryFor(files: string[], calls: boolean | string[]): Query {
  const languages = new Set(files.flatMap((file) => languageOf(file) ?? []));
  const names = Array.isArray(calls) && calls.map((name) => name.replace(/[$?!]/g, "[$&]")).join("|");
  const constraints = names ? { NAME: { regex: `(?:^|\\W)(?:${names})(?:(?:::)?<.*>)?$` } } : undefined;
  const rules = [...languages].flatMap((language) => {
    const { functions = [], others = [], calls: callRules = [] } = GRAMMARS[language] ?? {};
    const rule = { any: [...functions, ...others] };
    // One rule, so that a node that is both a function and a value is found once.
    const definitions = { id: `definitions-${language}`, language, rule };
    const wanted = { id: `calls-${language}`, language, rule: { any: callRules }, constraints };
    return calls ? [definitions, wanted] : [definitions];
  });
  return { rules };
}

/** Of a name such as `a.b.c` or `A::c<T>`, the last word counts. */
function mentionOf({ file, captures: { NAME } }: SyntaxNode): Mention[] {
  const plain = NAME?.text.replace(/(?:::)?<[^()]*>$/, "") ?? "";
  const name = /[\p{ID_Continue}$#]+[?!]?$/u.exec(plain.slice(-200))?.[0];
  if (!NAME || !name) return [];
  const line = NAME.line + plain.split("\n").length - 1;
  return [{ file, name, line, at: NAME.start + Buffer.byteLength(plain) }];
}

function definitionOf(node: SyntaxNode): Definition[] {
  const { text, start, end, line: startLine, endLine } = node;
  const { BODY: body, NAME: name, SECONDARY: secondary } = node.captures;
  const head = body ? Buffer.from(text).toString("utf8", 0, body.start - start) : undefined;
  return mentionOf(node).map((mention) => ({
    ...mention,
    start,
    end,
    startLine,
    endLine,
    isFunction: Boolean(body) || /^(?:\w+ )*(?:def|fun) /.test(text),
    isSecondary: Boolean(secondary),
    header: head ?? text.split("\n", (name?.line ?? startLine) - startLine + 1).join("\n"),
    body: body && { line: body.line, endLine: body.endLine },
  }));
}
