import { pathToFileURL } from "node:url";
import type { Location, LocationLink, TextDocumentPositionParams } from "vscode-languageserver-protocol";
import * as z from "zod";
import { readText } from "../../core/system/files.ts";
import { pathOfUrl } from "../../core/system/paths.ts";
import { clip } from "../../core/util/text.ts";
import { type FileAccess, type Hit, resolveAnchor } from "../edit/index.ts";
import {
  type Definition,
  definitionsInText,
  isNamed,
  sourceFiles,
  symbolExtensions,
  symbolsInFiles,
} from "../syntax/index.ts";
import { linesOf, wordsOf } from "./text.ts";

const MAX_CHOICES = 20;
const COMMENT_LINE = /^\s*(?:\/\/|\/?\*|# )/;

/** The ways in which a tool's arguments can point at a symbol. */
export const targetArguments = {
  filePath: z.string().optional().describe("May be left out if `symbol` is defined once in the project"),
  symbol: z.string().min(1).optional().describe("Its name, or Class.member"),
  anchor: z.string().optional().describe("The anchor of a line that holds it"),
  line: z.int().min(1).optional().describe("From 1"),
  character: z.int().min(0).optional().describe("From 0, in UTF-16 units; `symbol` is easier"),
};

export type TargetArguments = z.infer<z.ZodObject<typeof targetArguments>>;

/** One occurrence of a name. `line` counts from 1. */
export interface Target {
  file: string;
  name: string;
  line: number;
  character: number;
}

export const positionOf = ({ file, line, character }: Target): TextDocumentPositionParams => ({
  textDocument: { uri: pathToFileURL(file).href },
  position: { line: line - 1, character },
});

/** A file's path, or the URI itself for what is no file, such as a class in an archive. */
export const pathOf = (uri: string): string => (uri.startsWith("file:") ? pathOfUrl(uri) : uri);

export const hitOf = (place: Location | LocationLink): Hit =>
  "uri" in place
    ? { file: pathOf(place.uri), line: place.range.start.line + 1 }
    : { file: pathOf(place.targetUri), line: place.targetSelectionRange.start.line + 1 };

export async function findTarget(access: FileAccess, args: TargetArguments): Promise<Target> {
  const { filePath, symbol, anchor, character } = args;
  const named = filePath === undefined ? undefined : await access.openFile(filePath);
  const given = named && (anchor ? resolveAnchor(access.belay, access.context.session, named, anchor) : args.line);
  const [name, owner] = symbol?.match(/[\p{ID_Continue}$]+/gu)?.reverse() ?? [];
  let place = named && given ? { file: named, line: given } : undefined;
  if (!place) {
    if (!name) throw new Error("Give `symbol`, or `filePath` with `anchor` or `line`.");
    place = await definitionOf(access, name, owner, named);
  }

  const { file, line } = place;
  const source = readText(file) ?? "";
  const text = linesOf(source)[line - 1];
  if (text === undefined) throw new Error(`${access.nameOf(file)} has no line ${line}.`);
  let words = wordsOf(text).filter((word) => !name || word.name === name);
  if (character !== undefined && words.length > Number(Boolean(name)))
    words = words.filter((word) => word.character <= character && character <= word.character + word.name.length);
  else if (!name) {
    const defined = (await definitionsInText(file, source)).find((found) => found.line === line);
    words = words.filter((word) => defined && isNamed(defined, word.name));
  }
  if (words[0]) return { file, line, ...words[0] };
  const problem = name ? `does not hold ${name} there` : "has no name at that place, so give `symbol`";
  throw new Error(`Line ${line} of ${access.nameOf(file)} ${problem}: ${clip(text, 200)}`);
}

/** The one definition of a name in `file` or in the project. In a file that has none, its first use. */
async function definitionOf(access: FileAccess, name: string, owner?: string, file?: string): Promise<Hit> {
  const files = file ? [file] : await sourceFiles(access.root, { extensions: symbolExtensions(), words: [name] });
  const symbols = await symbolsInFiles(files, { signal: access.context.signal });
  const matches = [...symbols.values()].flatMap(({ definitions }) =>
    definitions.filter((each) => isNamed(each, name) && (!owner || belongsTo(owner, name, each, definitions))),
  );
  const homes = matches.filter(({ isSecondary }) => !isSecondary);
  const found = homes.length ? homes : matches;
  if (found.length > 1) {
    const choices = await access.list(found, MAX_CHOICES);
    throw new Error(`${name} is defined more than once. Add \`filePath\` and \`anchor\` or \`line\`:\n${choices}`);
  }
  if (found[0]) return { file: await access.open(found[0].file), line: found[0].line };
  if (!file) throw new Error(`Found no definition of ${name}. Add \`filePath\`.`);
  const holdsName = (text: string): boolean =>
    !COMMENT_LINE.test(text) && wordsOf(text).some((word) => word.name === name);
  const line = linesOf(readText(file) ?? "").findIndex(holdsName) + 1;
  if (!line) throw new Error(`${access.nameOf(file)} does not hold ${name}.`);
  return { file, line };
}

/** Whether a definition lies within `owner`, or names it first, as a method does in Go and C++. */
const belongsTo = (owner: string, name: string, { start, end, header }: Definition, inFile: Definition[]): boolean =>
  inFile.some((outer) => outer.name === owner && outer.start <= start && end <= outer.end) ||
  wordsOf(header.slice(0, header.lastIndexOf(name))).some((word) => word.name === owner);
