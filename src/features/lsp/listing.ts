import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { Belay } from "../../core/belay.ts";
import type { Session } from "../../core/session.ts";
import { realPath } from "../../core/system/files.ts";
import { contains, slashedRoute } from "../../core/system/paths.ts";
import { count } from "../../core/text.ts";
import type { ToolContext } from "../../core/tools/tool.ts";
import { showLines } from "../edit/index.ts";

export const MAX_RESULTS = 200;

/** A line, counted from 1, with what there is to say of it. */
export interface Hit {
  file: string;
  line: number;
  note?: string;
}

/** So that one call asks the host once for each file. */
const permits = new WeakMap<ToolContext, Map<string, Promise<void>>>();

export const nameOf = ({ root, directory }: Belay, file: string): string =>
  contains(root, file) ? slashedRoute(directory, file) || "." : file;

/** The file or folder that a tool's argument names, once it is known to be in the project and open to the model. */
export async function openPath(belay: Belay, context: ToolContext, name: string): Promise<string> {
  const path = resolve(belay.directory, name);
  const real = realPath(path);
  if (!contains(belay.root, real)) throw new Error(`${name} is outside the project.`);
  const asked = permits.get(context) ?? new Map<string, Promise<void>>();
  permits.set(context, asked);
  for (const each of [path, real]) {
    if (!asked.has(each)) asked.set(each, context.permit({ kind: "read", path: each }));
    await asked.get(each);
  }
  if (!statSync(real, { throwIfNoEntry: false })) throw new Error(`${name} does not exist.`);
  return real;
}

/** Those of the files that are in the project and that the host lets the model read. */
export async function readable(belay: Belay, context: ToolContext, files: string[]): Promise<Set<string>> {
  const allowed = new Set<string>();
  for (const file of new Set(files)) {
    context.signal.throwIfAborted();
    await openPath(belay, context, file).then(
      () => allowed.add(file),
      () => {},
    );
  }
  return allowed;
}

/** Hits by file, with their anchored lines where the host lets the model read them. */
export async function listHits(belay: Belay, context: ToolContext, hits: Hit[], limit = MAX_RESULTS): Promise<string> {
  const files = hits.slice(0, limit).map(({ file }) => file);
  const allowed = await readable(belay, context, files);
  // A note may quote the file.
  const quiet = hits.map((hit) =>
    allowed.has(hit.file) || !contains(belay.root, hit.file) ? hit : { ...hit, note: undefined },
  );
  return formatHits(belay, context.session, quiet, allowed, limit);
}

/** The same, for a caller that knows which files' text may be `shown`. The others get line numbers alone. */
export function formatHits(belay: Belay, session: Session, hits: Hit[], shown: Set<string>, limit: number): string {
  const files = new Map<string, Map<number, Set<string>>>();
  for (const { file, line, note } of hits.slice(0, limit)) {
    const lines = files.get(file) ?? new Map<number, Set<string>>();
    const notes = lines.get(line) ?? new Set();
    files.set(file, lines.set(line, note ? notes.add(`  ^ ${note}`) : notes));
  }
  const listed = [...files].flatMap(([file, lines]) => {
    const numbers = [...lines.keys()].sort((a, b) => a - b);
    const texts = shown.has(file) ? showLines(belay, session, file, numbers) : [];
    return [
      nameOf(belay, file),
      ...numbers.flatMap((line, at) => [texts[at] ?? `line ${line}`, ...(lines.get(line) ?? [])]),
    ];
  });
  if (hits.length > limit) listed.push(`… and ${count(hits.length - limit, "more result")}.`);
  return listed.join("\n");
}
