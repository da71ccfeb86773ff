import type * as z from "zod";
import { suggest } from "../util/text.ts";
import { isObject, type Json, type KeyPath } from "./jsonc.ts";
import { jsonSchemaOf } from "./schema.ts";

export interface BadKey {
  path: KeyPath;
  message: string;
  unknown: boolean;
}

/** Compiling a parser costs more at start-up than the few parses of a config could win back. */
export const UNCOMPILED = { jitless: true };

export const valueAt = (value: unknown, path: KeyPath): unknown =>
  path.reduce<unknown>((inner, key) => (inner as Json | undefined)?.[key], value);

/** Removes from `settings` exactly the values that `schema` refuses, and says why for each. */
export function pruneInvalid(settings: Json, schema: z.ZodType): BadKey[] {
  const issues = schema.safeParse(settings, UNCOMPILED).error?.issues ?? [];
  const found = issues.flatMap((issue) => explain(issue, [], schema));
  if (!found.length) return [];
  // Backwards, so that removing a list item leaves the earlier indexes as they are.
  const targets = new Map(found.map(({ path }) => presentPart(settings, path)).map((path) => [path.join("\0"), path]));
  for (const path of [...targets.values()].reverse()) {
    const parent = valueAt(settings, path.slice(0, -1));
    if (Array.isArray(parent)) parent.splice(Number(path.at(-1)), 1);
    else if (isObject(parent)) delete parent[String(path.at(-1))];
  }
  return [...found, ...pruneInvalid(settings, schema)];
}

/** A missing required key spoils the object that lacks it. */
function presentPart(settings: Json, path: KeyPath): KeyPath {
  return valueAt(settings, path) === undefined ? presentPart(settings, path.slice(0, -1)) : path;
}

function explain(issue: z.core.$ZodIssue, base: KeyPath, schema: z.ZodType): BadKey[] {
  const path = [...base, ...(issue.path as KeyPath)];
  if (issue.code === "unrecognized_keys") {
    const valid = namesAt(jsonSchemaOf(schema), path);
    return issue.keys.map((key) => ({
      path: [...path, key],
      message: `unknown key "${[...path, key].join(".")}". ${suggest(key, valid)}`,
      unknown: true,
    }));
  }
  // Of a union, follow the alternative whose outer type fits.
  const fitting =
    issue.code === "invalid_union" &&
    issue.errors.find((branch) => branch.every((inner) => inner.path.length || inner.code === "unrecognized_keys"));
  if (fitting) return fitting.flatMap((inner) => explain(inner, path, schema));
  return [{ path, message: `"${path.join(".")}": ${issue.message}.`, unknown: false }];
}

function namesAt(node: unknown, path: KeyPath): string[] {
  if (!isObject(node)) return [];
  if (Array.isArray(node.anyOf)) return node.anyOf.flatMap((branch) => namesAt(branch, path));
  const properties = isObject(node.properties) ? node.properties : {};
  const [key, ...rest] = path;
  if (key === undefined) return Object.keys(properties);
  return namesAt(properties[key] ?? node.items ?? node.additionalProperties, rest);
}
