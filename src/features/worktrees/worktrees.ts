import { randomBytes } from "node:crypto";
import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { lstat, readdir, rename, rm } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import type { Project } from "../../core/project.ts";
import type { Records } from "../../core/store/store.ts";
import { readText } from "../../core/system/files.ts";
import { git } from "../../core/system/git.ts";
import { log } from "../../core/system/log.ts";
import { isAlive, type Owner } from "../../core/system/owner.ts";
import { contains, stateFolder } from "../../core/system/paths.ts";
import { messageOf } from "../../core/util/text.ts";
import { withLocks } from "../edit/index.ts";
import { copyInto, ignoredNamed, submodulesOf } from "./dependencies.ts";
import { worktreeSettings } from "./settings.ts";
import { changedFiles, pathsIn, plumb, snapshot } from "./snapshots.ts";

export interface Worktree {
  folder: string;
  /** The state of the user's tree that it last took in. What differs from this is unmerged work. */
  base: string;
  /** Git sees no change in these copies, so only a file's time tells that it was written after `copiedAt`. */
  submodules: string[];
  /** Unset while the worktree is half made. */
  copiedAt?: number;
  /** The files in which the last merge left conflict markers. */
  marked: string[];
  /** Work that no merge carries: ignored files that an agent wrote, and submodules that changed. */
  stranded: string[];
  /** The process that removes it once it is merged. One that the user asked for has none. */
  keeper?: Owner;
}

interface Wish {
  folder?: string;
  branch?: string;
  /** More names of ignored files to bring. */
  include?: string[];
  keeper?: Owner;
}

const TRASH = ".belay-trash-";
const NEVER = new AbortController().signal;

export const worktreesFolder = (): string => join(stateFolder(), "worktrees");

/** The git worktrees that Belay has made of one project. */
export class Worktrees {
  private readonly records: Records<Worktree>;

  constructor(readonly project: Project) {
    this.records = project.store.records("worktree");
  }

  get(folder: string): Worktree | undefined {
    const worktree = this.records.get(folder);
    return worktree?.copiedAt && existsSync(folder) ? worktree : undefined;
  }

  /** Those whose keeper has died. */
  orphans(): Worktree[] {
    return this.records
      .list(this.project.root)
      .filter(({ keeper, folder }) => keeper && !isAlive(keeper) && existsSync(folder));
  }

  /** A new place for a worktree, outside the user's tree. */
  private newFolder(): string {
    const home = worktreesFolder();
    mkdirSync(home, { recursive: true, mode: 0o700 });
    return join(realpathSync(home), `${basename(this.project.root)}-${randomBytes(4).toString("hex")}`);
  }

  /** The place in a worktree that stands for one in the user's tree. */
  within(folder: string, path: string = this.project.directory): string {
    return join(folder, relative(this.project.root, path));
  }

  /** Makes a copy of the tree as it is now. On a `branch`, what the user has not committed stays uncommitted. */
  async create({ folder = this.newFolder(), branch, include = [], keeper }: Wish = {}): Promise<Worktree> {
    const { root, config, trust } = this.project;
    if (!existsSync(join(root, ".git"))) throw new Error(`A worktree needs a git repository, and ${root} is in none.`);
    const earlier = this.records.get(folder);
    if (earlier && !earlier.copiedAt && existsSync(folder)) await this.remove(folder);
    const base = await snapshot(root);
    const start = branch ? ["-b", branch, "--", folder] : ["--detach", "--", folder, base];
    // Git fails if it meets another worktree that is half made. `--force` takes over one that was deleted by hand.
    await this.alone("list", NEVER, () => plumb(root, "worktree", "add", "--force", "--no-checkout", ...start));
    const begun = this.save({ folder, base, keeper, submodules: [], marked: [], stranded: [] });
    try {
      await plumb(folder, "read-tree", "--reset", "-u", base);
      if (branch) await plumb(folder, "reset", "--quiet");
      mkdirSync(this.within(folder), { recursive: true });
      const wanted = [...include, ...config.read(worktreeSettings).worktrees.include];
      const [ignored, submodules] = await Promise.all([ignoredNamed(root, wanted), submodulesOf(folder)]);
      await copyInto(folder, root, [...ignored, ...submodules]);
      trust.extendTo(folder);
      return this.save({ ...begun, submodules, copiedAt: Date.now() });
    } catch (error) {
      await this.remove(folder);
      throw new Error(`Cannot fill a worktree: ${messageOf(error)}`);
    }
  }

  /** Merges the user's tree as it is now into a worktree, and gives the files that are in conflict there. */
  async catchUp(worktree: Worktree): Promise<string[]> {
    const { folder, base } = worktree;
    const unresolved = await this.conflicts(worktree);
    if (unresolved.length) return unresolved;
    const [own, theirs] = await Promise.all([snapshot(folder), snapshot(this.project.root)]);
    await plumb(folder, "update-ref", "--no-deref", "HEAD", own);
    await plumb(folder, "reset", "--quiet");
    await plumb(folder, "update-index", "-q", "--refresh");
    const failure = await plumb(folder, "merge-recursive", base, "--", "HEAD", theirs).then(
      () => undefined,
      (error: Error) => error,
    );
    const conflicts = await unmerged(folder);
    if (failure && !conflicts.length) throw failure;
    await plumb(folder, "update-ref", "--no-deref", "HEAD", theirs);
    this.save(Object.assign(worktree, { base: theirs, marked: conflicts.filter((path) => hasMarkers(folder, path)) }));
    return conflicts;
  }

  async unmergedFiles({ folder, base }: Worktree): Promise<string[]> {
    return changedFiles(folder, base, await snapshot(folder));
  }

  async noteWritten(worktree: Worktree, file: string): Promise<void> {
    if (!contains(worktree.folder, file)) return;
    const path = relative(worktree.folder, file);
    if (await plumb(worktree.folder, "check-ignore", "--", `./${path}`).catch(() => "")) this.strand(worktree, path);
  }

  async noteSubmodules(worktree: Worktree): Promise<void> {
    const { folder, submodules, copiedAt = 0 } = worktree;
    for (const path of submodules) if (await hasNewerFile(join(folder, path), copiedAt)) this.strand(worktree, path);
  }

  /** Removes a worktree unless it holds unmerged work, and says whether it did. */
  async removeIfMerged(worktree: Worktree): Promise<boolean> {
    await this.noteSubmodules(worktree);
    const hasWork = worktree.copiedAt && (worktree.stranded.length || (await this.unmergedFiles(worktree)).length);
    if (hasWork) return false;
    await this.remove(worktree.folder);
    return true;
  }

  /** Runs `work` while no other of its kind runs on this project, in any process. */
  alone<T>(kind: "list" | "merge", signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const { store, root } = this.project;
    return withLocks(store, [`worktree ${kind} ${root}`], signal, work, Number.POSITIVE_INFINITY);
  }

  save(worktree: Worktree): Worktree {
    this.records.put(worktree.folder, this.project.root, worktree);
    return worktree;
  }

  private strand(worktree: Worktree, path: string): void {
    this.save(Object.assign(worktree, { stranded: [...new Set(worktree.stranded).add(path)] }));
  }

  /** It is moved away first. Were it left half deleted, the next merge would delete the same files in the user's tree. */
  private async remove(folder: string): Promise<void> {
    const parent = dirname(folder);
    await rename(folder, join(parent, TRASH + randomBytes(4).toString("hex")));
    this.records.delete(folder);
    await this.alone("list", NEVER, () => git(this.project.root, "worktree", "remove", "--force", folder));
    for (const name of (await readdir(parent)).filter((each) => each.startsWith(TRASH)))
      await rm(join(parent, name), { recursive: true, force: true }).catch((error) =>
        log(`Cannot delete ${name}`, error),
      );
  }

  /** A conflict in text ends with its markers. Any other, such as in an image or a deleted file, ends with `git add`. */
  private async conflicts({ folder, marked }: Worktree): Promise<string[]> {
    const others = (await unmerged(folder)).filter((path) => !marked.includes(path));
    return [...marked.filter((path) => hasMarkers(folder, path)), ...others];
  }
}

const unmerged = async (folder: string): Promise<string[]> =>
  pathsIn(await plumb(folder, "diff-files", "--name-only", "--diff-filter=U", "-z"));

function hasMarkers(folder: string, path: string): boolean {
  try {
    return /^(?:<{7,}|>{7,}) /m.test(readText(join(folder, path)) ?? "");
  } catch {
    // It is a folder on one side.
    return false;
  }
}

async function hasNewerFile(folder: string, time: number): Promise<boolean> {
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => [])) {
    const path = join(folder, entry.name);
    if (entry.isDirectory() ? await hasNewerFile(path, time) : Math.floor((await lstat(path)).mtimeMs) > time)
      return true;
  }
  return false;
}
