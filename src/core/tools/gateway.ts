import * as z from "zod";
import { fill, suggest } from "../text.ts";
import description from "./gateway.md";
import { inputSchemaOf } from "./run.ts";
import { defineTool, type Tool, type ToolContext, type ToolResult } from "./tool.ts";

export const GATEWAY = "belay";

/** One listed tool that stands for all the rarely used ones, so that their schemas cost nothing until needed. */
export function gatewayTool(
  tools: Tool[],
  call: (tool: Tool, args: unknown, context: ToolContext) => Promise<ToolResult>,
): Tool {
  // Tools that share a summary share a line.
  const lines = new Map<string | undefined, string[]>();
  for (const { name, summary } of tools) lines.set(summary, [...(lines.get(summary) ?? []), name]);
  const index = [...lines].map(([summary, names]) => `${names.join(", ")}: ${summary}`).join("\n");

  return defineTool({
    name: GATEWAY,
    description: fill(description, { index }),
    input: z.object({
      tool: z.string(),
      // Declared as text because some providers refuse an object schema without properties. An object works too.
      args: z
        .preprocess(
          (args) => (typeof args === "string" ? args : JSON.stringify(args ?? {})),
          z.string().describe("A JSON object"),
        )
        .optional(),
    }),
    async execute({ tool: name, args }, context) {
      const tool =
        tools.find((candidate) => candidate.name === name) ?? tools.flatMap((other) => other.member?.(name) ?? [])[0];
      if (!tool) throw new Error(`There is no tool "${name}". ${suggest(name, [...lines.values()].flat())}`);
      if (args === "help") return `${tool.description.trim()}\nArguments: ${JSON.stringify(inputSchemaOf(tool))}`;
      await context.permit({ kind: "tool", name });
      return call(tool, parseOrKeep(args || "{}"), context);
    },
  });
}

/** Text that is not JSON goes on to validation, which answers with the schema. */
export function parseOrKeep(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
