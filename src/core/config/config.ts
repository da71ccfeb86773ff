import * as z from "zod";
import type { Feature } from "../feature.ts";
import { readText } from "../system/files.ts";
import type { Trust, Trustable } from "../trust.ts";
import { messageOf } from "../util/text.ts";
import { isObject, type Json, type JsoncDocument, JsoncError, parseJsonc } from "./jsonc.ts";
import { pruneInvalid, UNCOMPILED, valueAt } from "./prune.ts";
import { coreSettings, mergeShapes, type Settings, type Shape } from "./schema.ts";
import type { Source } from "./sources.ts";

/** Keys that only give the incumbent's files their structure. */
const STRUCTURE = /^(\[\w+\]|profiles|_migrations|legacy_migrations)$/;

export interface Problem {
  file: string;
  line: number;
  message: string;
  /** The dotted key, unless the whole file is at fault. */
  key?: string;
  /** The top-level keys whose values were lost, or may have been. */
  keys: string[];
}

export const describeProblem = ({ file, line, message }: Problem): string => `${file}:${line}: ${message}`;

export const configSchema = (features: Feature[]): z.ZodObject<Shape> =>
  z.strictObject(mergeShapes([coreSettings, ...features.map((feature) => feature.config ?? {})]));

/** The effective settings of one directory, with where they came from and what was wrong with them. */
export class Config {
  readonly layers: { source: Source; settings: Json }[] = [];
  readonly problems: Problem[] = [];
  /** Keys in the incumbent's files that mean nothing to Belay. */
  readonly inert: Problem[] = [];
  /** The project's settings that need trust; those that lack it are also in `untrusted`, and have no effect. */
  readonly trustables: Trustable[] = [];
  readonly untrusted: Trustable[] = [];
  private readonly values: Json;

  constructor(sources: Source[], features: Feature[], trust: Trust) {
    const schema = configSchema(features);
    const effective = (): Json =>
      schema.parse(this.layers.map((layer) => layer.settings).reduce(overlay, {}), UNCOMPILED);
    const raises = (settings: Json, path: string[]): boolean => {
      const value = valueAt(settings, path);
      return typeof value === "number" && value > Number(valueAt(effective(), path));
    };
    const guardedKeys = (settings: Json): string[] =>
      features.flatMap(({ needsTrust = [], needsTrustToRaise = [] }) => [
        ...needsTrust,
        ...needsTrustToRaise.filter((key) => raises(settings, key.split("."))),
      ]);
    const documents = new Map<string, JsoncDocument | undefined>();
    for (const source of sources) {
      if (!documents.has(source.file)) documents.set(source.file, this.parse(source.file, Object.keys(schema.shape)));
      const document = documents.get(source.file);
      const found = valueAt(document?.value, source.at);
      if (!document || !isObject(found)) continue;
      const settings = source.incumbent ? fromIncumbent(found, features) : found;
      for (const { path, message, unknown } of pruneInvalid(settings, schema)) {
        const line = document.lineOf([...source.at, ...path]);
        const problem = { file: source.file, line, message, key: path.join("."), keys: [String(path[0])] };
        (unknown && source.incumbent ? this.inert : this.problems).push(problem);
      }
      if (source.project) this.withholdUntrusted(settings, source.file, guardedKeys(settings), trust);
      this.layers.push({ source, settings });
    }
    this.values = effective();
  }

  /** The settings that `shape`, a feature's `config`, declares. */
  read<S extends Shape>(_shape: S): Settings<S> {
    return this.values as Settings<S>;
  }

  /** The strongest source that sets a top-level key. */
  sourceOf(key: string): Source | undefined {
    return this.layers.findLast((layer) => key in layer.settings)?.source;
  }

  private parse(file: string, keys: string[]): JsoncDocument | undefined {
    let text = "";
    try {
      text = readText(file) ?? "";
      return parseJsonc(text);
    } catch (error) {
      this.problems.push({
        file,
        line: error instanceof JsoncError ? error.line : 1,
        message: `${messageOf(error)}. The whole file is ignored.`,
        keys: keys.filter((key) => text.replaceAll("\0", "").includes(key)),
      });
      return undefined;
    }
  }

  private withholdUntrusted(settings: Json, file: string, patterns: string[], trust: Trust): void {
    for (const path of patterns.flatMap((pattern) => expand(settings, pattern.split(".")))) {
      const kind = path.join(".");
      const value = valueAt(settings, path);
      if (value === undefined) continue;
      const item = { kind, file, content: JSON.stringify(value) };
      this.trustables.push(item);
      if (trust.allows(item)) continue;
      this.untrusted.push(item);
      delete (valueAt(settings, path.slice(0, -1)) as Json)[String(path.at(-1))];
    }
  }
}

/** The paths that `path` stands for, where `*` is every key at its level. */
function expand(settings: Json, path: string[]): string[][] {
  const star = path.indexOf("*");
  if (star < 0) return [path];
  const keys = Object.keys(valueAt(settings, path.slice(0, star)) ?? {});
  return keys.map((key) => path.with(star, key));
}

function fromIncumbent(found: Json, features: Feature[]): Json {
  const settings = structuredClone(Object.fromEntries(Object.entries(found).filter(([key]) => !STRUCTURE.test(key))));
  for (const feature of features) feature.fromIncumbent?.(settings);
  return settings;
}

/** Objects merge by key and `disabled_*` lists add up; any other value replaces the one beneath it. */
function overlay(base: Json, top: Json): Json {
  const merge = (key: string, below: unknown, above: unknown): unknown => {
    if (isObject(below) && isObject(above)) return overlay(below, above);
    const addsUp = key.startsWith("disabled_") || key === "agent_definitions";
    return addsUp && Array.isArray(below) && Array.isArray(above) ? [...new Set([...below, ...above])] : above;
  };
  return {
    ...base,
    ...Object.fromEntries(Object.entries(top).map(([key, above]) => [key, merge(key, base[key], above)])),
  };
}
