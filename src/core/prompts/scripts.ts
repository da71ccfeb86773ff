import { readFileSync, statSync } from "node:fs";
import { relative, resolve } from "node:path";
import { contains } from "../system/paths.ts";
import { digest } from "../util/text.ts";

const SCRIPT = /\.(sh|bash|zsh|py|rb|pl|php|[cm]?[jt]s)$/;

/** A line for each script of the repository's that these commands name, so that trust in them ends when it changes. */
export function scriptFingerprints(root: string, folders: string[], commands: string[]): string[] {
  const words = commands.flatMap((command) =>
    (command.match(/(?:"[^"]*"|'[^']*'|[^\s"';&|<>()])+/g) ?? []).map((word) =>
      word.replace(/["']/g, "").replace(/^\$\{?CLAUDE_(PROJECT|SKILL)_DIR(:-\.)?\}?/, "."),
    ),
  );
  const paths = new Set(words.flatMap((word) => folders.map((folder) => resolve(folder, word))));
  return [...paths]
    .filter((path) => contains(root, path) && isScript(path))
    .map((path) => `${relative(root, path)} as it is now (${digest(readFileSync(path)).slice(0, 32)})`);
}

function isScript(path: string): boolean {
  try {
    const stats = statSync(path);
    return stats.isFile() && (SCRIPT.test(path) || (stats.mode & 0o100) !== 0);
  } catch {
    // Most words of a command are not paths.
    return false;
  }
}
