import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import type { Belay } from "../belay.ts";
import { readText } from "../system/files.ts";
import { contains } from "../system/paths.ts";
import { messageOf } from "../text.ts";
import { valueAt } from "./prune.ts";
import type { Source } from "./sources.ts";

/** A setting that holds prompt text or a `file://` address. A file that cannot be used is reported and left out. */
export function promptSetting(belay: Belay, key: string[]): string | undefined {
  const layer = belay.config.layers.findLast(({ settings }) => valueAt(settings, key) !== undefined);
  if (!layer) return undefined;
  const value = String(valueAt(layer.settings, key));
  if (!value.startsWith("file://")) return value;
  try {
    return readPrompt(decodeURI(value.slice("file://".length)), layer.source, belay.directory);
  } catch (error) {
    belay.warn(`${layer.source.file}: ${key.join(".")} is ignored: ${messageOf(error)}`);
    return undefined;
  }
}

function readPrompt(path: string, { file, project }: Source, directory: string): string {
  const places = [dirname(file), project ?? directory].map((from) =>
    resolve(from, path.replace(/^~(?=\/)/, homedir())),
  );
  for (const place of places) {
    const text = readText(place);
    if (text === undefined) continue;
    // A repository must not have the user's other files sent to a model.
    if (project && !contains(project, realpathSync(place))) throw new Error(`${path} is outside the project.`);
    return text.replaceAll("\r\n", "\n");
  }
  throw new Error(`there is no file ${path}.`);
}
