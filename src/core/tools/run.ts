import * as z from "zod";
import { jsonSchemaOf } from "../config/schema.ts";
import type { Tool, ToolContext, ToolResult } from "./tool.ts";

/** A tool's arguments as JSON Schema, without the parts that cost tokens and tell a model nothing. */
export function inputSchemaOf(tool: Tool): Record<string, unknown> {
  const text = JSON.stringify(jsonSchemaOf(tool.input), (key, value) =>
    key === "$schema" || Math.abs(value) === Number.MAX_SAFE_INTEGER ? undefined : value,
  );
  return JSON.parse(text);
}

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
