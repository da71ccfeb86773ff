import { join } from "node:path";
import { parseJsonc } from "../../core/config/jsonc.ts";
import { openCodeConfigFolder } from "../../core/config/sources.ts";
import { readText } from "../../core/system/files.ts";
import { ancestors, contains, projectRoot } from "../../core/system/paths.ts";

/** `directory` and the folders above it in its project, nearest first. */
export const projectFolders = (directory: string): string[] =>
  ancestors(directory).filter((folder) => contains(projectRoot(directory), folder));

/** The files that may hold the host's config for a directory, weakest first. */
export function hostConfigFiles(directory: string): string[] {
  const { OPENCODE_CONFIG, OPENCODE_DISABLE_PROJECT_CONFIG } = process.env;
  const filesIn = (folder: string): string[] => ["opencode.json", "opencode.jsonc"].map((name) => join(folder, name));
  const folders = /^(1|true)$/i.test(OPENCODE_DISABLE_PROJECT_CONFIG ?? "") ? [] : projectFolders(directory).reverse();
  return [
    ...filesIn(openCodeConfigFolder()),
    ...(OPENCODE_CONFIG ? [OPENCODE_CONFIG] : []),
    ...folders.flatMap(filesIn),
    ...folders.flatMap((folder) => filesIn(join(folder, ".opencode"))),
  ];
}

/** OpenCode 2 does not show a plugin its config, so a key's values are read from the same places. */
export function hostSettings(directory: string, key: string): unknown[] {
  return [...hostConfigFiles(directory).map(readText), process.env.OPENCODE_CONFIG_CONTENT].flatMap((text) => {
    if (!text?.includes(key)) return [];
    const expanded = text.replace(/\{env:(\w+)\}/g, (_, name) => JSON.stringify(process.env[name] ?? "").slice(1, -1));
    return [parseJsonc(expanded).value[key]];
  });
}
