import * as z from "zod";
import { isObject, type Json } from "../config/jsonc.ts";

/**
 * Arguments for another tool. Some providers refuse an object schema without properties, and some let a model write
 * only the properties that a schema names. `_json` serves both.
 */
export const openArguments = z.looseObject({
  _json: z.string().optional().describe("The arguments as JSON text, only if you cannot set them directly"),
});

/** The arguments as one object, whether they came as one, as JSON text or in `_json`. */
export function argumentsIn(given: unknown): Json {
  const value = typeof given === "string" ? parseOrKeep(given.trim() || "{}") : (given ?? {});
  if (!isObject(value)) throw new Error("The arguments must be a JSON object.");
  const { _json, ...direct } = value;
  return _json ? { ...direct, ...argumentsIn(_json) } : direct;
}

export function parseOrKeep(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
