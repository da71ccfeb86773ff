import type { RequestOptions, Tool as ServerTool } from "@modelcontextprotocol/client";
import * as z from "zod";
import type { Belay } from "../../core/belay.ts";
import { isObject, type Json } from "../../core/config/jsonc.ts";
import { argumentsIn, openArguments } from "../../core/tools/open-arguments.ts";
import { defineTool, type Tool, type ToolContext } from "../../core/tools/tool.ts";
import { clip, fill, suggest } from "../../core/util/text.ts";
import type { Catalog } from "./catalog.ts";
import type { Connection } from "./connection.ts";
import type { Pool } from "./pool.ts";
import { textOf } from "./results.ts";
import type { Server } from "./server.ts";
import description from "./skill-mcp.md";

const MAX_INDEXED_SERVERS = 20;
/** A longer list of tools leaves out their arguments, which a wrong call then shows. */
const MAX_FULL_LISTING = 8000;
const MAX_ERROR = 4000;

/** The name under which hosts offer a server's tool, and so the one that permission rules use. */
const fullName = (server: Server, tool: string): string => `${server.name}_${tool}`.replace(/[^\w-]/g, "_");

const usage = ({ inputSchema: { $schema, ...schema } }: ServerTool): string => `Arguments: ${JSON.stringify(schema)}`;

const signature = (name: string, args: string[] = [], text = ""): string => `${name}(${args.join(", ")}): ${text}`;

export function mcpTool(belay: Belay, catalog: Catalog, pool: Pool): Tool {
  const isDisabled = (name: string): boolean => belay.kit.disabledTools.includes(name);

  async function findTool(server: Server, name: string, context: ToolContext): Promise<ServerTool> {
    const isIt = (tool: ServerTool): boolean => [tool.name, fullName(server, tool.name)].includes(name);
    const tools = await pool.use(server, context, async (connection, options) =>
      connection.tools.some(isIt) ? connection.tools : connection.listTools(options),
    );
    const tool = tools.find(isIt);
    if (tool) return tool;
    const names = tools.map((other) => fullName(server, other.name));
    throw new Error(`MCP server "${server.name}" has no tool "${name}". ${suggest(name, names)}`);
  }

  async function callTool(server: Server, tool: ServerTool, args: Json, context: ToolContext): Promise<string> {
    const readOnly = server.origin === "built-in" || tool.annotations?.readOnlyHint === true;
    await context.permit({ kind: "server", name: fullName(server, tool.name), readOnly });
    if (!readOnly && !(await belay.canEdit(context.session))) {
      throw new Error(`This agent only reads, and "${server.name}" does not mark ${tool.name} as read-only.`);
    }
    const result = await pool.use(server, context, ({ client }, options) =>
      client.callTool({ name: tool.name, arguments: args }, options),
    );
    const text =
      textOf(belay.host, result.content) || JSON.stringify(result.structuredContent) || "Done, with no output.";
    if (result.isError)
      throw new Error(`${fullName(server, tool.name)} failed: ${text.slice(0, MAX_ERROR)}\n${usage(tool)}`);
    return text;
  }

  async function describe(server: Server, connection: Connection, options: RequestOptions): Promise<string> {
    const { client } = connection;
    const offers = client.getServerCapabilities() ?? {};
    const tools = (await connection.listTools(options)).filter(({ name }) => !isDisabled(fullName(server, name)));
    const full = tools.map((tool) => `${fullName(server, tool.name)}: ${tool.description ?? ""}\n${usage(tool)}`);
    const brief = tools.map(({ name, inputSchema, description = "" }) =>
      signature(fullName(server, name), Object.keys(inputSchema.properties ?? {}), clip(description, 160)),
    );
    const resources = offers.resources ? (await client.listResources(undefined, options)).resources : [];
    const prompts = offers.prompts ? (await client.listPrompts(undefined, options)).prompts : [];
    const lines = [
      client.getInstructions()?.slice(0, MAX_ERROR),
      tools.length && "Tools, which the belay tool runs by name:",
      ...(full.join().length > MAX_FULL_LISTING ? brief : full),
      ...resources.map(({ uri, name }) => `Resource ${uri}: ${name}`),
      ...prompts.map(({ name, arguments: args, description }) =>
        signature(
          `Prompt ${name}`,
          args?.map((argument) => argument.name),
          description,
        ),
      ),
    ];
    return lines.filter(Boolean).join("\n");
  }

  const input = z.object({
    mcp_name: z.string(),
    tool_name: z.string().nullish(),
    resource_name: z.string().nullish(),
    prompt_name: z.string().nullish(),
    arguments: openArguments.optional(),
    grep: z.string().nullish(),
  });

  async function run(request: z.output<typeof input>, context: ToolContext): Promise<string> {
    const { mcp_name, tool_name, resource_name, prompt_name } = request;
    if ([tool_name, resource_name, prompt_name].filter(Boolean).length > 1) throw new Error(fill(description));
    const server = catalog.named(mcp_name);
    const args = request.arguments ?? {};
    const permit = async (action: string): Promise<void> => {
      const name = fullName(server, action);
      if (isDisabled(name)) throw new Error(`${name} is disabled.`);
      await context.permit({ kind: "tool", name });
    };
    if (tool_name) {
      const tool = await findTool(server, tool_name, context);
      await permit(tool.name);
      return callTool(server, tool, args, context);
    }
    if (!resource_name && !prompt_name) return pool.use(server, context, (...use) => describe(server, ...use));
    await permit(resource_name ? "resource" : "prompt");
    return pool.use(server, context, async ({ client }, options) => {
      if (resource_name)
        return textOf(belay.host, (await client.readResource({ uri: resource_name }, options)).contents);
      const values = Object.fromEntries(Object.entries(args).map(([name, value]) => [name, String(value)]));
      const { messages } = await client.getPrompt({ name: String(prompt_name), arguments: values }, options);
      const contents = messages.map(({ content }) => content);
      return textOf(belay.host, contents);
    });
  }

  const servers = catalog.usable().slice(0, MAX_INDEXED_SERVERS);
  const index = servers.map(
    ({ name, definition: { description } }) => clip(name, 40) + (description ? ` (${clip(description, 40)})` : ""),
  );
  return defineTool({
    name: "skill_mcp",
    summary: `{mcp_name} lists an MCP server's tools: ${index.join(", ") || "those of skills"}`,
    description: fill(description),
    input,
    mend: (request) => (isObject(request) ? { ...request, arguments: argumentsIn(request.arguments) } : request),
    async execute(request, context) {
      const output = await run(request, context);
      const wanted = request.grep?.toLowerCase().split("|");
      if (!wanted?.[0]) return output;
      const lines = output.split("\n").filter((line) => wanted.some((part) => line.toLowerCase().includes(part)));
      return lines.join("\n") || "No line matches.";
    },
    member(name) {
      const server = catalog
        .all()
        .filter((other) => name.startsWith(fullName(other, "")))
        .sort((a, b) => b.name.length - a.name.length)[0];
      if (!server) return undefined;
      return defineTool({
        name,
        description: `A tool of an MCP server. skill_mcp with {"mcp_name":"${server.name}"} shows its arguments.`,
        input: z.record(z.string(), z.unknown()),
        async execute(args, context) {
          const trusted = catalog.named(server.name);
          const tool = await findTool(trusted, name, context);
          // The gateway has put only this name to the permission rules.
          if (fullName(trusted, tool.name) !== name) throw new Error(`Call it as ${fullName(trusted, tool.name)}.`);
          return callTool(trusted, tool, args, context);
        },
      });
    },
  });
}
