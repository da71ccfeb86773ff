import { statSync } from "node:fs";
import { join } from "node:path";
import { git } from "../../../core/system/git.ts";
import type { Launch } from "./protocol.ts";

/** The protocol's FileChangeType. */
const CREATED = 1;
const CHANGED = 2;
export const DELETED = 3;

/** Undefined for what is no file to read, such as a submodule named `three.js` or a link to itself. */
function stampOf(file: string): string | undefined {
  try {
    const stats = statSync(file);
    return stats.isFile() ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Finds what changed on disk between two jobs, whoever changed it. Asking at the time of the job leaves no gap in
 * which a watcher's event could still be on its way.
 */
export class Disk {
  private stamps?: Map<string, string>;

  constructor(private readonly launch: Launch) {}

  /** Looks at the server's files in git, and at `open`, which may be ignored or outside a repository. */
  async changes(open: string[]): Promise<{ file: string; type: number }[]> {
    const { root, extensions, markers } = this.launch;
    const patterns = [...extensions, ...markers].map((ending) => `:(icase)*${ending}`);
    const listed = await git(root, "ls-files", "-zco", "--exclude-standard", "--", ...patterns).catch(() => "");
    const inGit = new Set(listed.split("\0").flatMap((name) => (name ? join(root, name) : [])));
    const before = this.stamps;
    const now = new Map<string, string>();
    const changes: { file: string; type: number }[] = [];
    for (const file of new Set([...inGit, ...open, ...(before?.keys() ?? [])])) {
      const stamp = stampOf(file);
      if (stamp) now.set(file, stamp);
      if (!before || stamp === before.get(file)) continue;
      changes.push({ file, type: before.has(file) ? (stamp ? CHANGED : DELETED) : CREATED });
    }
    this.stamps = now;
    return changes;
  }

  /** The state of all files but these, at the last look. */
  stateWithout(files: object): string {
    return [...(this.stamps ?? [])].filter(([file]) => !(file in files)).join();
  }
}
