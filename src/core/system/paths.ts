import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { isWindows } from "./windows.ts";

export const configHome = (): string => process.env.XDG_CONFIG_HOME || join(homedir(), ".config");

/** A path with the home folder in place of a leading `~`. */
export const expandHome = (path: string): string => path.replace(/^~(?=\/|$)/, homedir);

export const stateFolder = (): string =>
  join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "belay");

/** The folder of this installed copy of Belay. */
export const packageRoot = (): string => findUp(dirname(fileURLToPath(import.meta.url)), "package.json") as string;

/** The repository that holds `directory`, or the directory itself outside git. */
export const projectRoot = (directory: string): string => ancestors(directory).find(isRepository) ?? directory;

/** `directory` and each folder above it, nearest first. */
export function ancestors(directory: string): string[] {
  const parent = dirname(directory);
  return parent === directory ? [directory] : [directory, ...ancestors(parent)];
}

export function contains(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== ".." && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** The way from `folder` to `path` with forward slashes, as git and globs spell it. */
export const slashedRoute = (folder: string, path: string): string => relative(folder, path).replaceAll(sep, "/");

/** The path of a `file:` URL. Language servers give a drive's letter in lower case, and Windows in upper. */
export const pathOfUrl = (url: string): string =>
  fileURLToPath(url, { windows: isWindows() }).replace(/^[a-z]:/, (drive) => drive.toUpperCase());

/** An empty `.git` folder, such as Codex's sandbox leaves in each folder that it may write to, makes none. */
function isRepository(folder: string): boolean {
  const marker = join(folder, ".git");
  return existsSync(marker) && (existsSync(join(marker, "HEAD")) || statSync(marker).isFile());
}

function findUp(directory: string, name: string): string | undefined {
  return ancestors(directory).find((folder) => existsSync(join(folder, name)));
}
