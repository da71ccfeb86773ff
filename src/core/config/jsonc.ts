import { findNodeAtLocation, getNodeValue, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";

export type Json = Record<string, unknown>;
export type KeyPath = (string | number)[];

export interface JsoncDocument {
  value: Json;
  /** The line of the value at `path`, or of the nearest value around it. */
  lineOf(path: KeyPath): number;
}

export class JsoncError extends Error {
  constructor(
    readonly line: number,
    message: string,
  ) {
    super(message);
  }
}

export const isObject = (value: unknown): value is Json =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Parses a JSON object with comments and trailing commas. A file with no value is an empty object. */
export function parseJsonc(text: string): JsoncDocument {
  const lineAt = (offset: number): number => text.slice(0, offset).split(/\r\n?|\n/).length;
  if (text.includes("\0")) throw new JsoncError(1, "the file is not UTF-8 text");
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const words = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&");
    throw new JsoncError(lineAt(errors[0].offset), words.toLowerCase());
  }
  if (tree && tree.type !== "object") throw new JsoncError(lineAt(tree.offset), "an object in braces is expected");
  const lineOf = (path: KeyPath): number => {
    const node = tree && findNodeAtLocation(tree, path);
    return node ? lineAt(node.offset) : path.length ? lineOf(path.slice(0, -1)) : 1;
  };
  return { value: tree ? structuredClone(getNodeValue(tree)) : {}, lineOf };
}
