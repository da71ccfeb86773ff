import * as z from "zod";
import { jsonSchemaOf } from "../config/schema.ts";
import { oncePer } from "../util/once-per.ts";
import type { Tool, ToolContext, ToolResult } from "./tool.ts";

/** A tool's arguments as JSON Schema, without the parts that cost tokens and tell a model nothing. */
const schemaText = oncePer((tool: Tool): string =>
  JSON.stringify(jsonSchemaOf(tool.input), (key, value) =>
    key === "$schema" || Math.abs(value) === Number.MAX_SAFE_INTEGER ? undefined : value,
  ),
);

/** The schema that a host may check arguments against. */
export const acceptedSchemaOf = (tool: Tool): Record<string, unknown> => JSON.parse(schemaText(tool));

/** The schema to show a model. It does not mention null, since some providers refuse a node without one plain type. */
export const inputSchemaOf = (tool: Tool): Record<string, unknown> =>
  JSON.parse(schemaText(tool), (key, node) => {
    // An empty schema allows anything, as its absence does.
    if (key === "additionalProperties" && JSON.stringify(node) === "{}") return undefined;
    if (Array.isArray(node?.type)) return { ...node, type: node.type.find((type: string) => type !== "null") };
    if (!Array.isArray(node?.anyOf)) return node;
    const { anyOf, ...rest } = node;
    const others = anyOf.filter(({ type }: { type?: string }) => type !== "null");
    return others.length === 1 ? { ...others[0], ...rest } : node;
  });

/** Validates the model's arguments and runs the tool. A wrong call is answered with the right form. */
export async function runTool(tool: Tool, args: unknown, context: ToolContext): Promise<ToolResult> {
  const parsed = tool.input.safeParse(tool.mend?.(args) ?? args ?? {});
  if (!parsed.success) {
    const usage = `${tool.summary ? `${tool.description.trim()}\n` : ""}Arguments: ${JSON.stringify(inputSchemaOf(tool))}`;
    throw new Error(`Wrong arguments for ${tool.name}:\n${z.prettifyError(parsed.error)}\n${usage}`);
  }
  const result = await tool.execute(parsed.data, context);
  return typeof result === "string" ? { output: result } : result;
}
