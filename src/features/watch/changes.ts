import { lstat, readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Belay } from "../../core/belay.ts";
import { withinLimit } from "../../core/dispatcher.ts";
import type { ToolKind } from "../../core/events.ts";
import type { Hook } from "../../core/feature.ts";
import { perSession } from "../../core/session.ts";
import { git } from "../../core/system/git.ts";
import { log } from "../../core/system/log.ts";
import type { Snapshot } from "../../core/tree.ts";

const HARMLESS: ToolKind[] = ["read", "search", "todo", "question"];
const SNAPSHOT_LIMIT_MS = 3000;
/** A tree that was too slow to read may be huge, or the machine may only have been busy. */
const PAUSE_MS = 600_000;
const MAX_FILES = 1000;
const MAX_COUNTED_BYTES = 2_000_000;

export interface FileChange {
  path: string;
  /** Null for a binary or very large file, and outside git. */
  added: number | null;
  removed: number | null;
  /** It differed from the commit before the run began, so the counts include that difference. */
  editedBefore: boolean;
}

declare module "../../core/store/journal.ts" {
  interface JournalTypes {
    /** The files that one prompt's work changed, counted from the start of the run, and those that it put back. */
    changes: { files: FileChange[]; restored: string[]; omitted: number };
  }
}

/** Records what each prompt's work changed, so that a report holds whatever happens to the files later. */
export function changeLedger(belay: Belay): Hook {
  const state = perSession((): { first?: Snapshot; before?: Promise<Snapshot | undefined> } => ({}));
  let pausedUntil = 0;
  async function snapshot(): Promise<Snapshot | undefined> {
    if (Date.now() < pausedUntil) return undefined;
    return withinLimit(belay.tree.snapshot(), SNAPSHOT_LIMIT_MS).catch((error) => {
      pausedUntil = Date.now() + PAUSE_MS;
      return void log("Changes are not recorded", error);
    });
  }
  return {
    name: "change-ledger",
    async beforeTool({ session, call }) {
      if (HARMLESS.includes(call.kind)) return;
      state(session.root).before ??= snapshot();
      await state(session.root).before;
    },
    async settled({ session }) {
      const before = await state(session).before;
      state(session).before = undefined;
      const after = before && (await snapshot());
      if (!before || !after) return;
      const first = state(session).first ?? before;
      state(session).first = first;
      const touched = (await belay.tree.changes(before, after)).filter((path) => !belay.tree.byproducts.has(path));
      if (!touched.length) return;
      const differs = new Set(await belay.tree.changes(first, after));
      const changed = touched.filter((path) => differs.has(path));
      const restored = touched.filter((path) => !differs.has(path));
      const files = changed.length ? await countLines(belay.root, first, changed.slice(0, MAX_FILES)) : [];
      belay.journal.add(session, "changes", { files, restored, omitted: changed.length - files.length });
    },
  };
}

async function countLines(root: string, start: Snapshot, paths: string[]): Promise<FileChange[]> {
  const diff = ["--literal-pathspecs", "diff", "--numstat", "--no-renames", "--no-ext-diff", "--no-textconv", "-z"];
  const listing = start.head ? await git(root, ...diff, start.head, "--", ...paths) : "";
  const tracked = start.head ? await git(root, "--literal-pathspecs", "ls-files", "-z", "--", ...paths) : "";
  const counts = new Map<string, (number | null)[]>(tracked.split("\0").map((path) => [path, [0, 0]]));
  for (const [, added, removed, path = ""] of listing.matchAll(/(\S+)\t(\S+)\t([^\0]+)\0/g)) {
    counts.set(path, added === "-" ? [] : [Number(added), Number(removed)]);
  }
  const files: FileChange[] = [];
  for (const path of paths) {
    const existed = Object.hasOwn(start.files, path);
    const [added = null, removed = null] = counts.get(path) ?? (existed ? [] : await countNew(join(root, path)));
    files.push({ path, added, removed, editedBefore: existed && added !== null });
  }
  return files;
}

async function countNew(file: string): Promise<number[]> {
  const stat = await lstat(file).catch(() => undefined);
  if (!stat) return [0, 0];
  const text = stat.isFile() && stat.size <= MAX_COUNTED_BYTES ? await readFile(file, "latin1") : "\0";
  return text.includes("\0") ? [] : [text.split("\n").length - (/(?:^|\n)$/.test(text) ? 1 : 0), 0];
}
