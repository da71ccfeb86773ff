import { isUtf8 } from "node:buffer";
import { isAbsolute } from "node:path";
import type { Position, TextEdit, WorkspaceEdit } from "vscode-languageserver-protocol";
import { realPath } from "../../core/system/files.ts";
import { contains } from "../../core/system/paths.ts";
import type { ToolResult } from "../../core/tools/tool.ts";
import { distinctBy } from "../../core/util/distinct.ts";
import { count } from "../../core/util/text.ts";
import { changeFiles, type FileAccess, type Hit } from "../edit/index.ts";
import { isInstalled } from "../syntax/index.ts";
import { Questions } from "./questions.ts";
import { pathOf, positionOf, type Target } from "./target.ts";
import { linesOf } from "./text.ts";

const MAX_NAMED_FILES = 20;

export async function rename(access: FileAccess, target: Target, newName: string): Promise<ToolResult> {
  const questions = new Questions(access, target.file);
  const params = { ...positionOf(target), newName };
  const edits = editsByFile((await questions.ask<WorkspaceEdit>("textDocument/rename", params, target.name)) ?? {});
  if (!edits.size) throw new Error(`${questions.launch.id} cannot rename ${target.name} there.`);
  for (const path of edits.keys()) {
    if (!isAbsolute(path) || !contains(access.root, realPath(path)) || isInstalled(access.root, realPath(path)))
      throw new Error(`The rename would change ${path}, which is not the project's own. Nothing was written.`);
  }
  const plans = [...edits].map(([path, list]) => ({
    path,
    change: (before?: Buffer) => applied(access.nameOf(path), before, list, target.name),
  }));
  const diffs = await changeFiles(access.belay, access.context, plans);

  const names = (files: string[]): string =>
    files.slice(0, MAX_NAMED_FILES).map(access.nameOf).join(", ") + (files.length > MAX_NAMED_FILES ? ", …" : "");
  const places = count([...edits.values()].flat().length, "place");
  const left = await questions.mentioning(target.name);
  const rest = left.length ? `\nThe word ${target.name} remains in ${names(left)}.` : "";
  const aliases = aliasesIn(edits, target.name);
  const kept = aliases.length ? `\nThese lines still go by the old name:\n${await access.list(aliases)}` : "";
  const renamed = `Renamed ${target.name} to ${newName} in ${places}: ${names([...edits.keys()])}.`;
  return { output: `${renamed}${rest}${kept}`, diffs };
}

/** Where a server keeps the old name beside the new, as in `export { next as old }`. */
const aliasesIn = (edits: Map<string, TextEdit[]>, oldName: string): Hit[] =>
  [...edits].flatMap(([file, list]) =>
    list
      .filter(({ newText }) => newText.split(/[\s:]+/).includes(oldName))
      .map(({ range }) => ({ file, line: range.start.line + 1 })),
  );

function editsByFile({ changes = {}, documentChanges }: WorkspaceEdit): Map<string, TextEdit[]> {
  const listed = documentChanges?.map((change): [string, TextEdit[]] => {
    if ("kind" in change) throw new Error("The rename would move, create or delete a file. Nothing was written.");
    return [change.textDocument.uri, change.edits as TextEdit[]];
  });
  const edits = new Map<string, TextEdit[]>();
  for (const [uri, list] of listed ?? Object.entries(changes ?? {})) {
    if (list.length) edits.set(pathOf(uri), [...(edits.get(pathOf(uri)) ?? []), ...list]);
  }
  return edits;
}

function applied(file: string, before: Buffer | undefined, edits: TextEdit[], oldName: string): Buffer {
  if (!before || !isUtf8(before)) throw new Error(`${file} is missing or not UTF-8. Nothing was written.`);
  const whole = before.toString();
  const text = whole.replace(/^\uFEFF/, "");
  const lines = linesOf(text);
  const starts = [0, ...[...text.matchAll(/\r\n?|\n/g)].map((match) => match.index + match[0].length)];
  const offset = ({ line, character }: Position): number =>
    (starts[line] ?? text.length) + Math.min(character, lines[line]?.length ?? 0);
  const inOrder = distinctBy(edits, JSON.stringify).sort((a, b) => offset(a.range.start) - offset(b.range.start));
  let result = whole.slice(0, whole.length - text.length);
  let done = 0;
  for (const { range, newText } of inOrder) {
    const [start, end] = [offset(range.start), offset(range.end)];
    const fits = start >= done && (start === end || text.slice(start, end).includes(oldName));
    if (!fits) throw new Error(`The server's edits do not fit ${file} as it is now. Nothing was written; try again.`);
    result += text.slice(done, start) + newText;
    done = end;
  }
  return Buffer.from(result + text.slice(done));
}
