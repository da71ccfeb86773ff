import * as z from "zod";
import { isObject } from "../config/jsonc.ts";
import { groupBy } from "../util/group-by.ts";
import { fill, suggest } from "../util/text.ts";
import description from "./gateway.md";
import { argumentsIn, openArguments } from "./open-arguments.ts";
import { inputSchemaOf } from "./run.ts";
import { defineTool, type Tool, type ToolContext, type ToolResult } from "./tool.ts";

export const GATEWAY = "belay";

const namesOf = (tools: Tool[]): string[] => tools.map(({ name }) => name);

/** One listed tool that stands for all the rarely used ones, so that their schemas cost nothing until needed. */
export function gatewayTool(
  tools: Tool[],
  call: (tool: Tool, args: unknown, context: ToolContext) => Promise<ToolResult>,
): Tool {
  // Tools that share a summary share a line.
  const lines = [...groupBy(tools, ({ summary }) => summary)];
  const index = lines.map(([summary, group]) => `${namesOf(group).join(", ")}: ${summary}`).join("\n");

  return defineTool({
    name: GATEWAY,
    description: fill(description, { index }),
    input: z.object({ tool: z.string(), args: openArguments.optional(), help: z.boolean().optional() }),
    mend,
    async execute({ tool: name, args, help }, context) {
      const tool =
        tools.find((candidate) => candidate.name === name) ?? tools.flatMap((other) => other.member?.(name) ?? [])[0];
      if (!tool) throw new Error(`There is no tool "${name}". ${suggest(name, namesOf(tools))}`);
      if (help) return `${tool.description.trim()}\nArguments: ${JSON.stringify(inputSchemaOf(tool))}`;
      await context.permit({ kind: "tool", name });
      return call(tool, args ?? {}, context);
    },
  });
}

/** Models also put a tool's arguments beside `args`, and `help` in its place. */
function mend(call: unknown): unknown {
  if (!isObject(call)) return call;
  const { tool, args, help, ...beside } = call;
  if (args === "help") return { tool, help: true };
  return { tool, help: help === true, args: { ...beside, ...argumentsIn(args) } };
}
