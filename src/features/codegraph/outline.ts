import { statSync } from "node:fs";
import { clip, count } from "../../core/util/text.ts";
import type { FileAccess } from "../edit/index.ts";
import { type Definition, sourceFiles, symbolExtensions, symbolsInFiles } from "../syntax/index.ts";

/** Even a bare path takes this many, so further files need not be read. */
const TOKENS_PER_FILE = 8;
const TOKENS_FOR_NOTES = 40;

interface Entry extends Definition {
  depth: number;
}

/** An estimate on the high side: short runs of letters or digits, and each sign. */
const tokensIn = (text: string): number =>
  text.match(/[A-Z]?[a-z]{1,6}|[A-Z]{1,2}|\d{1,3}|\n| (?=[ \d]) *|[!-/:-@[-`{-~]|[^\0-~]/g)?.length ?? 0;

const signature = ({ depth, startLine, endLine, header }: Entry): string =>
  `${"  ".repeat(depth)}${startLine}${endLine > startLine ? `-${endLine}` : ""} ${clip(header, 160).replace(/\s*(?:[{:]|=>)$/, "")}`;
const topLevel = (entries: Entry[]): Entry[] => entries.filter(({ depth }) => !depth);
const names = (entries: Entry[], limit: number): string => {
  const all = [...new Set(entries.map(({ name }) => name))];
  return `${all.slice(0, limit).join(", ")}${all.length > limit ? ` +${all.length - limit}` : ""}`;
};

/** Ways to show a file, from the fullest to the briefest. */
const DETAILS: [what: string, show: (entries: Entry[]) => string][] = [
  ["all signatures", (entries) => ["", ...entries.map(signature)].join("\n")],
  ["top-level signatures", (entries) => ["", ...topLevel(entries).map(signature)].join("\n")],
  ["all names", (entries) => `: ${names(entries, entries.length)}`],
  ...[500, 200, 100, 50, 20, 10, 5, 2].map((limit): (typeof DETAILS)[number] => [
    `up to ${limit} top-level names for each file`,
    (entries) => `: ${names(topLevel(entries), limit)}`,
  ]),
  ["file names", () => ""],
];

/** The definitions of a file or folder, in the most detail that fits `maxTokens`. */
export async function outline(access: FileAccess, path: string, maxTokens: number): Promise<string> {
  const extensions = symbolExtensions();
  const all = statSync(path).isDirectory() ? await sourceFiles(path, { extensions }) : [path];
  if (!all.some((file) => extensions.some((ending) => file.toLowerCase().endsWith(ending))))
    throw new Error(`${access.nameOf(path)} holds no code that Belay can outline. lsp_symbols may be able to.`);
  const files = [...(await access.readable(all.slice(0, maxTokens / TOKENS_PER_FILE)))];
  const symbols = await symbolsInFiles(files, { signal: access.context.signal });
  const entries = [...symbols].map(([file, { definitions }]) => ({ file, entries: nested(definitions) }));

  let shown = { what: "", parts: [] as string[] };
  for (const [what, show] of DETAILS) {
    let left = maxTokens - TOKENS_FOR_NOTES;
    const parts: string[] = [];
    for (const { file, entries: inFile } of entries) {
      const part = `${access.nameOf(file)}${inFile.length ? show(inFile) : ""}\n`;
      left -= tokensIn(part);
      if (left < 0) break;
      parts.push(part);
    }
    shown = { what, parts };
    if (parts.length === entries.length) break;
  }
  const missing = all.length - shown.parts.length;
  return `${shown.parts.join("")}${missing ? `… and ${count(missing, "more file")}.\n` : ""}Answered by syntax: ${shown.what}.`;
}

/** Gives each definition its depth, and drops those that are local to a function. */
function nested(definitions: Definition[]): Entry[] {
  let around: Definition[] = [];
  return definitions.flatMap((definition) => {
    const outer = around.filter(({ end }) => definition.end <= end);
    around = [...outer, definition];
    return outer.some(({ isFunction }) => isFunction) ? [] : { ...definition, depth: outer.length };
  });
}
