import { join, relative, sep } from "node:path";
import { git } from "../../core/system/git.ts";

/** Folders of installed packages, which are not the project's own even where git does not ignore them. */
export const INSTALLED_FOLDERS = ["node_modules", "site-packages"];

export const isInstalled = (root: string, file: string): boolean =>
  relative(root, file)
    .split(sep)
    .some((name) => INSTALLED_FOLDERS.includes(name));

interface Wanted {
  /** Endings of file names, such as ".ts". */
  extensions: string[];
  /** Keep only files that hold one of these as a whole word. */
  words?: string[];
}

/** The text files under a folder that git does not ignore, in or outside a repository. */
export async function sourceFiles(folder: string, { extensions, words }: Wanted): Promise<string[]> {
  if (!extensions.length || words?.length === 0) return [];
  const patterns = words ? ["-wF", ...words.flatMap((word) => ["-e", word])] : ["-e", ""];
  const paths = [
    ...[...new Set(extensions)].map((ending) => `:(icase)*${ending}`),
    ...INSTALLED_FOLDERS.map((name) => `:(exclude,glob)**/${name}/**`),
  ];
  const options = ["--exclude-standard", "--no-full-name", "--no-color", "-lzI", ...patterns, "--", ...paths];
  const listed = await git(folder, "grep", "--no-index", ...options).catch((error) =>
    error.code === 1 ? "" : Promise.reject(error),
  );
  return listed.split("\0").flatMap((name) => (name ? join(folder, name) : []));
}
