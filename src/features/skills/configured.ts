import { dirname, resolve } from "node:path";
import type { Source } from "../../core/config/sources.ts";
import type { Project } from "../../core/project.ts";
import type { KnownPlace } from "../../core/prompts/places.ts";
import { expandHome } from "../../core/system/paths.ts";
import { asObject, type Definition } from "./settings.ts";

export const CONFIG = "config";

export interface Configured {
  sources: (KnownPlace & { glob?: string })[];
  definitions: { name: string; definition: Definition; file: string; from?: KnownPlace; fromRepository: boolean }[];
}

/** What the `skills` key adds, strongest first. It is read file by file, since a repository's may reach less. */
export function configured(project: Project): Configured {
  const found: Configured = { sources: [], definitions: [] };
  for (const { source, settings } of project.config.layers.toReversed()) {
    const { sources = [], enable: _enable, disable: _disable, ...named } = asObject(settings.skills);
    for (const entry of sources) {
      const { path, glob } = typeof entry === "string" ? { path: entry, glob: undefined } : entry;
      found.sources.push({ ...placeOf(source, path), glob });
    }
    for (const [name, definition] of Object.entries(named)) {
      if (typeof definition !== "object") continue;
      const from = definition.from ? placeOf(source, definition.from) : undefined;
      found.definitions.push({ name, definition, file: source.file, from, fromRepository: Boolean(source.project) });
    }
  }
  return found;
}

const placeOf = ({ file, project }: Source, path: string): KnownPlace => ({
  kind: CONFIG,
  path: resolve(project ?? dirname(file), expandHome(path.replace(/^\{file:(.*)\}$/, "$1"))),
  fromRepository: Boolean(project),
});
