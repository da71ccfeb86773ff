import { constants, type Dirent, existsSync, type Stats } from "node:fs";
import fs from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import { contains, slashedRoute } from "../../core/system/paths.ts";
import { matchesWildcard } from "../../core/util/text.ts";
import { replaceFolder } from "./folder-names.ts";
import { pathsIn, plumb } from "./snapshots.ts";

/** A clone where the file system has them, else a copy. Through a hard link, a write would change the user's file. */
const CLONE = constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL;
const LEFT_OUT = /\/(?:\.git|node_modules\/\.cache)$/;
/** Launchers and editable installs hold the project's path. As they are, the copy's `pip` would install into the original. */
const HOLDS_PATHS = /\/\.?bin\/[^/]+$|\/__editable__[^/]*\.py$|\.pth$|\.egg-link$/;
const MAX_LAUNCHER_BYTES = 256 * 1024;

/** The paths of a worktree's submodules, which git leaves empty. */
export const submodulesOf = async (folder: string): Promise<string[]> =>
  pathsIn(await plumb(folder, "ls-files", "--stage", "-z")).flatMap(
    (entry) => /^160000 .*?\t(.+)$/s.exec(entry)?.[1] ?? [],
  );

/** The ignored files and folders that have one of these names. */
export async function ignoredNamed(root: string, names: string[]): Promise<string[]> {
  const ignored = await plumb(root, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z");
  return pathsIn(ignored).filter((path) => names.some((name) => matchesWildcard(basename(path), name)));
}

/** Copies `paths` from a project into its worktree, so that nothing in the copies leads back to the project. */
export async function copyInto(folder: string, root: string, paths: string[]): Promise<void> {
  async function copyTree(from: string, to: string): Promise<void> {
    // A folder that the project only links to is known by its own path.
    const [original, replacement] = contains(root, from) ? [root, folder] : [from, to];
    const moved = (path: string): string =>
      contains(original, path) ? join(replacement, relative(original, path)) : path;

    async function copy(source: string, target: string, kind: Dirent | Stats): Promise<void> {
      const route = `/${slashedRoute(folder, target)}`;
      if (LEFT_OUT.test(route)) return;
      if (kind.isDirectory()) {
        await fs.mkdir(target, { recursive: true });
        const entries = await fs.readdir(source, { withFileTypes: true });
        await allEnded(entries.map((entry) => copy(join(source, entry.name), join(target, entry.name), entry)));
      } else if (kind.isSymbolicLink()) {
        await fs.symlink(moved(resolve(dirname(source), await fs.readlink(source))), target);
      } else if (kind.isFile()) {
        await fs.copyFile(source, target, CLONE);
        if (HOLDS_PATHS.test(route)) await replacePath(target, original, replacement);
      }
    }

    await fs.mkdir(dirname(to), { recursive: true });
    await copy(from, to, await fs.stat(from));
  }

  // Git may list a folder and also something in it.
  const outermost = paths.filter((path) => !paths.some((other) => other !== path && contains(other, path)));
  for (const path of outermost.filter((each) => existsSync(join(root, each))))
    await copyTree(await fs.realpath(join(root, path)), join(folder, path));
}

/** Unlike `Promise.all`, it leaves nothing writing after a failure. */
async function allEnded(work: Promise<void>[]): Promise<void> {
  await Promise.allSettled(work);
  await Promise.all(work);
}

async function replacePath(file: string, original: string, replacement: string): Promise<void> {
  const { size, mode } = await fs.stat(file);
  const text = size > MAX_LAUNCHER_BYTES ? "" : await fs.readFile(file, "utf8");
  const moved = replaceFolder(text, original, replacement);
  if (moved === text || /[\0\uFFFD]/.test(text)) return;
  await fs.chmod(file, mode | 0o200);
  await fs.writeFile(file, moved);
}
