import { existsSync } from "node:fs";
import { cp, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { gitWith } from "../../core/system/git.ts";

const CONFIG = ["core.hooksPath=/dev/null", "user.name=Belay", "user.email=belay@localhost", "core.safecrlf=false"];

const plumbWith = (env: NodeJS.ProcessEnv, cwd: string, ...args: string[]): Promise<string> =>
  gitWith({ cwd, env }, ...CONFIG.flatMap((setting) => ["-c", setting]), ...args).then((out) => out.replace(/\n$/, ""));

/** Runs git for Belay's own bookkeeping: without the repository's hooks, and whether or not the user has a name. */
export const plumb = (cwd: string, ...args: string[]): Promise<string> => plumbWith({}, cwd, ...args);

export const pathsIn = (list: string): string[] => [...new Set(list.split("\0").filter(Boolean))];

export const changedFiles = async (root: string, from: string, to: string): Promise<string[]> =>
  pathsIn(await plumb(root, "diff-tree", "-r", "--name-only", "-z", from, to));

async function withTemporaryFile<T>(work: (file: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "belay-git-"));
  return work(join(folder, "file")).finally(() => rm(folder, { recursive: true, force: true }));
}

/** A commit, on no branch, of all that a working tree holds and does not ignore. Its index and HEAD stay as they are. */
export function snapshot(root: string): Promise<string> {
  return withTemporaryFile(async (index) => {
    const [own, head] = await Promise.all([
      plumb(root, "rev-parse", "--git-path", "index").then((path) => resolve(root, path)),
      plumb(root, "rev-parse", "--verify", "HEAD").catch(() => undefined),
    ]);
    // Git compares each file's time with that of the index.
    if (existsSync(own)) await cp(own, index, { preserveTimestamps: true });
    await plumbWith({ GIT_INDEX_FILE: index }, root, "add", "--all");
    const tree = await plumbWith({ GIT_INDEX_FILE: index }, root, "write-tree");
    return plumb(root, "commit-tree", "--no-gpg-sign", ...(head ? ["-p", head] : []), "-m", "Uncommitted work", tree);
  });
}

/** Makes the changes between two commits in a working tree, all or none, and leaves its index alone. */
export function applyChanges(root: string, from: string, to: string): Promise<void> {
  return withTemporaryFile(async (patch) => {
    await plumb(root, "diff-tree", "--patch", "--binary", `--output=${patch}`, from, to);
    await plumb(root, "apply", "--whitespace=nowarn", patch);
  });
}
