import { constants, existsSync } from "node:fs";
import { copyFile, link, lstat, mkdir, readdir, readlink, symlink } from "node:fs/promises";
import { basename, dirname, join, relative, resolve } from "node:path";
import { contains } from "../../core/system/paths.ts";
import { matchesWildcard } from "../../core/text.ts";
import { pathsIn, plumb } from "./snapshots.ts";

/** Package managers and build tools rewrite these in place, which through a hard link would change the original. */
const REWRITTEN = /\/node_modules\/\.(?!pnpm\/|bun\/)|\.pth$/;

/**
 * Gives a worktree the submodules and the `wanted` ignored files of its source, and lists the folders among them.
 * A link to a whole folder would be quicker, but a workspace's packages would then resolve to the user's sources.
 */
export async function bringDependencies(source: string, folder: string, wanted: string[]): Promise<string[]> {
  const [ignored, staged] = await Promise.all([
    plumb(source, "ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"),
    plumb(folder, "ls-files", "--stage", "-z"),
  ]);
  const submodules = pathsIn(staged).flatMap((entry) => /^160000 .*?\t(.+)$/s.exec(entry)?.[1]?.concat("/") ?? []);
  const isWanted = (path: string): boolean => wanted.some((name) => matchesWildcard(basename(path), name));
  const paths = [...pathsIn(ignored).filter(isWanted), ...submodules].filter((path) => existsSync(join(source, path)));
  const copyOf = (path: string): string => join(folder, relative(source, path));

  async function bring(
    path: string,
    kind: { isDirectory(): boolean; isSymbolicLink(): boolean; isFile(): boolean },
    shared: boolean,
  ): Promise<void> {
    const copy = (): Promise<void> => copyFile(path, copyOf(path), constants.COPYFILE_FICLONE);
    if (kind.isDirectory()) {
      await mkdir(copyOf(path), { recursive: true });
      const entries = (await readdir(path, { withFileTypes: true })).filter(({ name }) => name !== ".git");
      await Promise.all(entries.map((entry) => bring(join(path, entry.name), entry, true)));
    } else if (kind.isSymbolicLink()) {
      const target = resolve(dirname(path), await readlink(path));
      await symlink(contains(source, target) ? copyOf(target) : target, copyOf(path));
    } else if (kind.isFile()) {
      // A hard link cannot cross file systems.
      await (shared && !REWRITTEN.test(path) ? link(path, copyOf(path)).catch(copy) : copy());
    }
  }

  for (const path of paths.map((each) => resolve(source, each))) {
    await mkdir(dirname(copyOf(path)), { recursive: true });
    await bring(path, await lstat(path), false);
  }
  return paths.filter((path) => path.endsWith("/"));
}
