import * as z from "zod";
import { isObject, type Json } from "../../core/config/jsonc.ts";
import { leadingAnchor } from "./tags.ts";

const lineEdit = z.object({
  op: z.enum(["replace", "append", "prepend", "replace_block"]),
  pos: z.string().optional(),
  end: z.string().optional(),
  lines: z.array(z.string()),
});

const changeShape = {
  edits: z.array(lineEdit).optional(),
  oldString: z.string().optional(),
  newString: z.string().optional(),
  replaceAll: z.boolean().optional(),
};

/** A range such as `12ab-14cd`, or lines as they were shown, must not pass for the first of them. */
const SEVERAL_LINES = /^\s*\d+[a-z]+ ?(?:[-–,:.…]+|to)? ?\d+[a-z]{2}\s*$|\n\s*\S/;

export type LineEdit = z.infer<typeof lineEdit>;
export type EditRequest = z.infer<z.ZodObject<typeof changeShape>> & Json;

export const requestSchema = (fileArgument: string): z.ZodType<EditRequest> =>
  z.object({ [fileArgument]: z.string(), ...changeShape }) as z.ZodType<EditRequest>;

/** Puts harmless slips right. Any other is answered with a call that works. */
export function mendRequest(args: unknown, fileArgument: string): EditRequest {
  const given = withoutNulls(args);
  const { filePath, path, edits, ...rest } = given;
  const list = [parsedOrSame(edits) ?? []].flat().map(mendEdit);
  const mended = {
    ...rest,
    [fileArgument]: given[fileArgument] ?? filePath ?? path,
    ...(list.length && { edits: list }),
  };
  const { data, error } = requestSchema(fileArgument).safeParse(mended);
  const fault = data ? faultIn(mended as EditRequest) : z.prettifyError(error);
  if (data && !fault) return data;
  const example = { [fileArgument]: "a.ts", edits: [{ op: "replace", pos: "12ab", end: "14cd", lines: ["text"] }] };
  throw new Error(
    `${fault}\nNothing was written. Call it like ${JSON.stringify(example)}, with anchors from a read, ` +
      `or with ${fileArgument}, oldString and newString.`,
  );
}

function mendEdit(edit: unknown): unknown {
  if (!isObject(edit)) return edit;
  const { pos, end, ...rest } = withoutNulls(edit);
  const anchor = (value: unknown): unknown =>
    typeof value === "string" && !SEVERAL_LINES.test(value) ? (leadingAnchor(value) ?? (value || undefined)) : value;
  const given = edit.lines === null ? [] : edit.lines;
  const split = (text: unknown): unknown =>
    typeof text === "string" ? text.replace(/\r?\n$/, "").split(/\r?\n/) : text;
  const lines = Array.isArray(given) ? given.flatMap(split) : split(given);
  return { ...rest, ...withoutNulls({ pos: anchor(pos), end: anchor(end) }), lines };
}

function faultIn(request: EditRequest): string | undefined {
  const { edits, oldString, newString } = request;
  // A misspelt `end` must not pass for an edit of one line.
  const unknown = [
    ...Object.keys(request).filter((key) => !(key in changeShape) && !/path$/i.test(key) && request[key]),
    ...(edits ?? []).flatMap(Object.keys).filter((key) => !(key in lineEdit.shape)),
  ];
  if (unknown.length) return `There is no argument "${unknown[0]}".`;
  if (!edits) return oldString === undefined || newString === undefined ? "Give edits, or both strings." : undefined;
  if (oldString || newString) return "Give edits or oldString and newString, not both.";
  for (const { op, pos, end } of edits) {
    const bad = [pos, end].find((anchor) => anchor !== undefined && leadingAnchor(anchor) !== anchor);
    if (bad) return `"${bad}" is not an anchor: that is one line's number with the letters after it.`;
    if (op !== "append" && op !== "prepend" && !pos) return `${op} needs pos.`;
    if (op !== "replace" && end && end !== pos) return `${op} takes no end.`;
  }
  return undefined;
}

const withoutNulls = (value: unknown): Json =>
  Object.fromEntries(Object.entries(isObject(value) ? value : {}).filter(([, item]) => item != null));

function parsedOrSame(value: unknown): unknown {
  try {
    return typeof value === "string" ? JSON.parse(value || "[]") : value;
  } catch {
    return value;
  }
}
