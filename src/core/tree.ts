import { createHash } from "node:crypto";
import { createReadStream, existsSync } from "node:fs";
import { lstat, readdir, readlink } from "node:fs/promises";
import { join } from "node:path";
import { git } from "./system/git.ts";
import { contains, stateFolder } from "./system/paths.ts";
import { digest } from "./util/text.ts";

const SKIPPED_FOLDERS = new Set([".git", ".hg", ".svn", "node_modules", ".venv", "__pycache__"]);
const MAX_FILES_OUTSIDE_GIT = 200_000;
const MAX_HASHED_BYTES = 8 * 1024 * 1024;
const PARALLEL_READS = 64;

/** The state of a working tree: in git, a commit and the files that differ from it; elsewhere, every file. */
export interface Snapshot {
  head?: string;
  files: Record<string, string>;
}

export const fingerprint = (snapshot: Snapshot): string =>
  digest(JSON.stringify([snapshot.head, Object.entries(snapshot.files).sort()]));

/** Tells whether, and where, a project's files changed. Paths are relative to its root. */
export class Tree {
  /** Files that checks wrote, which are not the agent's progress. */
  readonly byproducts = new Set<string>();
  /** Files that the agent's tools wrote. They are its work even if a check, such as a formatter, writes them too. */
  private readonly authored = new Set<string>();
  private readonly hashes = new Map<string, { stamp: string; hash: string }>();

  constructor(readonly root: string) {}

  async snapshot(): Promise<Snapshot> {
    const { head, paths } = (await this.askGit()) ?? { head: undefined, paths: await this.walk() };
    const files: Record<string, string> = {};
    for (let start = 0; start < paths.length; start += PARALLEL_READS) {
      const batch = paths.slice(start, start + PARALLEL_READS).map(async (path) => {
        files[path] = await this.hash(join(this.root, path)).catch(() => "absent");
      });
      await Promise.all(batch);
    }
    return { head, files };
  }

  noteAuthored(path: string): void {
    this.authored.add(path);
    this.byproducts.delete(path);
  }

  /** Checks have run since `before`. Gives the tree that they left, and the files that they wrote. */
  async afterChecks(before: Snapshot): Promise<{ after: Snapshot; written: string[] }> {
    const after = await this.snapshot();
    const written = await this.changes(before, after);
    for (const path of written) if (!this.authored.has(path)) this.byproducts.add(path);
    return { after, written };
  }

  /** A fingerprint that ignores what checks wrote. */
  async workFingerprint(): Promise<string> {
    const { head, files } = await this.snapshot();
    for (const path of this.byproducts) delete files[path];
    return fingerprint({ head, files });
  }

  async changes(before: Snapshot, after: Snapshot): Promise<string[]> {
    const listed = Object.keys({ ...before.files, ...after.files });
    const changed = listed.filter((path) => before.files[path] !== after.files[path]);
    if (before.head && after.head && before.head !== after.head) {
      const committed = await git(this.root, "diff", "--name-only", "--no-renames", "-z", before.head, after.head);
      changed.push(...committed.split("\0").filter(Boolean));
    }
    return [...new Set(changed)].sort();
  }

  private async askGit(): Promise<{ head?: string; paths: string[] } | undefined> {
    if (!existsSync(join(this.root, ".git"))) return undefined;
    const args = ["status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "-uall", "-z"];
    const entries = (await git(this.root, ...args).catch(() => undefined))?.split("\0");
    if (!entries) return undefined;
    return {
      head: entries[0]?.match(/^# branch\.oid ([0-9a-f]+)$/)?.[1],
      paths: entries.flatMap((entry) => entry.match(/^(?:\? |1 (?:\S+ ){7}|u (?:\S+ ){9})(.+)$/s)?.[1] ?? []),
    };
  }

  private async walk(folder = "", paths: string[] = []): Promise<string[]> {
    if (contains(stateFolder(), join(this.root, folder))) return paths;
    for (const entry of await readdir(join(this.root, folder), { withFileTypes: true }).catch(() => [])) {
      const path = folder ? `${folder}/${entry.name}` : entry.name;
      if (!entry.isDirectory()) paths.push(path);
      else if (!SKIPPED_FOLDERS.has(entry.name)) await this.walk(path, paths);
    }
    if (paths.length > MAX_FILES_OUTSIDE_GIT) {
      throw new Error(`${this.root} holds over ${MAX_FILES_OUTSIDE_GIT} files outside git. Work in a smaller folder.`);
    }
    return paths;
  }

  private async hash(file: string): Promise<string> {
    const stat = await lstat(file);
    // Git lists a submodule or a nested repository as one entry.
    if (stat.isDirectory()) return fingerprint(await new Tree(file).snapshot());
    if (stat.isSymbolicLink()) return readlink(file);
    const stamp = `${stat.size} ${stat.mtimeMs} ${stat.ctimeMs}`;
    if (!stat.isFile() || stat.size > MAX_HASHED_BYTES) return stamp;
    const known = this.hashes.get(file);
    if (known?.stamp === stamp) return known.hash;
    const content = createHash("sha1").update(`${stat.mode}`);
    for await (const chunk of createReadStream(file)) content.update(chunk);
    const hash = content.digest("base64");
    this.hashes.set(file, { stamp, hash });
    return hash;
  }
}
