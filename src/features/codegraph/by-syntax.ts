import { readText } from "../../core/system/files.ts";
import { linesOf, type Target, wordsOf } from "../lsp/index.ts";
import {
  type Definition,
  isNamed,
  languageOf,
  sourceFiles,
  symbolExtensions,
  symbolsInFiles,
} from "../syntax/index.ts";
import type { Call, Graph, Vertex } from "./graph.ts";

/** Languages that call each other's functions. */
const FAMILIES = [
  ["javascript", "typescript", "tsx"],
  ["c", "cpp"],
  ["java", "kotlin"],
];
/** A called name with more definitions than this, none in the caller's file, says nothing. */
const MAX_NAMESAKES = 3;

type Named = Vertex & Partial<Definition>;
type Use = { name: string; line: number; at?: number };

const isHomeOf =
  (names: string[]) =>
  ({ name, isSecondary }: Definition): boolean =>
    !isSecondary && names.includes(name);

/** A graph by names alone. It reads the files for each question, so it has no index to keep current. */
export async function graphBySyntax(root: string, target: Target, signal: AbortSignal): Promise<Graph<Named>> {
  const language = languageOf(target.file) ?? "";
  const family = FAMILIES.find((members) => members.includes(language)) ?? [language];
  const extensions = symbolExtensions().filter((ending) => family.includes(languageOf(`a${ending}`) ?? ""));
  if (!extensions.length)
    throw new Error("Belay cannot read the calls of this kind of file without a language server.");
  const definitionsOf = async (words: string[]): Promise<Definition[]> => {
    const symbols = await symbolsInFiles(await sourceFiles(root, { extensions, words }), { signal });
    return [...symbols.values()].flatMap(({ definitions }) => definitions.filter(isHomeOf(words)));
  };

  const here = (await symbolsInFiles([target.file], { signal })).get(target.file)?.definitions ?? [];
  const own = here.filter((definition) => isNamed(definition, target.name));
  const start: Named =
    own.find(({ line }) => line === target.line) ?? own[0] ?? (await definitionsOf([target.name]))[0] ?? target;

  return {
    source: "syntax, which matches by name and so may include namesakes",
    start,
    async callersOf(vertices) {
      const wanted = new Map(vertices.map((vertex) => [vertex.name, vertex]));
      const names = [...wanted.keys()];
      // A type or a value is used, not called.
      const values = new Set(names.filter((name) => !wanted.get(name)?.isFunction));
      const files = await sourceFiles(root, { extensions, words: names });
      return [...(await symbolsInFiles(files, { calls: names, signal }))].flatMap(([file, { definitions, calls }]) => {
        const called = calls.filter(({ name }) => wanted.get(name)?.isFunction);
        return [...called, ...uses(file, values, definitions)].map((use) => callAt(file, use, definitions));
      });
    },
    async callees() {
      const { calls = [], definitions = [] } =
        (await symbolsInFiles([start.file], { calls: true, signal })).get(start.file) ?? {};
      const inside = calls.filter(({ at }) => (start.start ?? 0) < at && at <= (start.end ?? 0));
      const names = [...new Set(inside.map(({ name }) => name))];
      const local = definitions.filter(isHomeOf(names));
      const elsewhere = await definitionsOf(names.filter((name) => !local.some((found) => found.name === name)));
      const namesakes = ({ name }: Definition): number => elsewhere.filter((other) => other.name === name).length;
      return [...local, ...elsewhere.filter((found) => namesakes(found) <= MAX_NAMESAKES)];
    },
  };
}

function callAt(file: string, { line, at }: Use, definitions: Definition[]): Call<Named> {
  const around = definitions.findLast((outer) =>
    at === undefined ? outer.startLine <= line && line <= outer.endLine : outer.start < at && at <= outer.end,
  );
  return { file, line, from: around ?? { file, line: 1, name: "" } };
}

function uses(file: string, names: Set<string>, definitions: Definition[]): Use[] {
  if (!names.size) return [];
  return linesOf(readText(file) ?? "")
    .flatMap((text, index) => wordsOf(text).flatMap(({ name }) => (names.has(name) ? { name, line: index + 1 } : [])))
    .filter(({ name, line }) => !definitions.some((found) => found.name === name && found.line === line));
}
