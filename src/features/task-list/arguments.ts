import * as z from "zod";
import { isObject } from "../../core/config/jsonc.ts";
import { argumentsIn } from "../../core/tools/open-arguments.ts";

/** Models fill in the fields that they do not need with "", null, [] or {}. Those count as absent. */
export function withoutBlanks(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutBlanks).filter((item) => !isBlank(item));
  if (!isObject(value)) return value;
  // In metadata, null removes a key.
  const entries = Object.entries(value).map(([key, inner]) => [key, key === "metadata" ? inner : withoutBlanks(inner)]);
  return Object.fromEntries(entries.filter(([, inner]) => !isBlank(inner)));
}

const isBlank = (value: unknown): boolean =>
  typeof value === "string" ? !value.trim() : typeof value === "object" && !Object.keys(value ?? {}).length;

/** Ids look like numbers, so models also send them as such. */
export function mendTaskArguments(args: unknown): unknown {
  const mended = withoutBlanks(args);
  if (!isObject(mended)) return mended;
  for (const key of ["id", "taskId", "parentID"]) if (key in mended) mended[key] = String(mended[key]);
  for (const key of ["blockedBy", "blocks", "addBlockedBy", "addBlocks"])
    if (key in mended) mended[key] = [mended[key]].flat().map(String);
  if ("metadata" in mended) mended.metadata = argumentsIn(mended.metadata);
  return mended;
}

export const taskIds = () => z.array(z.string()).optional();

export const taskFields = () => ({
  subject: z.string(),
  description: z.string().optional(),
  blockedBy: taskIds(),
  check: z.string().optional().describe("A command that Belay must see pass before the task completes"),
});
