import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Belay } from "../belay.ts";
import { checkConfined } from "../prompts/prompt-files.ts";
import { readText } from "../system/files.ts";
import { expandHome } from "../system/paths.ts";
import { messageOf } from "../util/text.ts";
import { valueAt } from "./prune.ts";
import type { Source } from "./sources.ts";

/** A setting that holds prompt text or a `file://` address. A file that cannot be used is reported and left out. */
export function promptSetting(belay: Belay, key: string[]): string | undefined {
  const layer = belay.config.layers.findLast(({ settings }) => valueAt(settings, key) !== undefined);
  if (!layer) return undefined;
  const value = String(valueAt(layer.settings, key));
  if (!value.startsWith("file://")) return value;
  try {
    const file = fileNamed(decodeURI(value.slice("file://".length)), layer.source, belay.directory);
    return readText(file)?.replaceAll("\r\n", "\n");
  } catch (error) {
    belay.warn(`${layer.source.file}: ${key.join(".")} is ignored: ${messageOf(error)}.`);
    return undefined;
  }
}

/** The file that a setting names, from the folder of its config file or else from the project. Throws if there is none. */
export function fileNamed(path: string, { file, project }: Source, directory: string): string {
  const found = [dirname(file), project ?? directory].map((from) => resolve(from, expandHome(path))).find(existsSync);
  if (!found) throw new Error(`there is no file ${path}`);
  // A repository must not have the user's other files sent to a model.
  if (project) checkConfined(project, found);
  return found;
}
