import { Server } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import manifest from "../../../package.json" with { type: "json" };
import { inputSchemaOf } from "../../core/tools/run.ts";
import type { Tool } from "../../core/tools/tool.ts";
import { messageOf, suggest } from "../../core/util/text.ts";

export interface McpCall {
  id: string;
  args: Record<string, unknown>;
  /** What the client says about the call. */
  meta: Record<string, unknown>;
  signal: AbortSignal;
}

export interface ToolService {
  tools: Tool[];
  /** Runs a listed tool. What it throws goes to the model as the tool's error. */
  run(tool: Tool, call: McpCall): Promise<string>;
  /** Tools that the client may call and that no model is told of. */
  unlisted?: Record<string, (call: McpCall) => Promise<string>>;
  /** More fields for each tool's entry in the list, such as `annotations`. */
  marks?: object;
  /** What the client tells its model about this server. */
  instructions?: string;
  experimental?: Record<string, Record<string, never>>;
}

/** Serves tools over MCP on stdin and stdout, until the client goes. */
export async function serveTools(service: ToolService): Promise<void> {
  const { tools, run, unlisted = {}, marks, instructions, experimental } = service;
  const server = new Server(
    { name: "belay", version: manifest.version },
    { capabilities: { tools: {}, experimental }, instructions },
  );
  server.setRequestHandler("tools/list", () => ({
    tools: tools.map((tool) => ({
      name: tool.name,
      description: tool.description,
      inputSchema: { ...inputSchemaOf(tool), type: "object" as const },
      ...marks,
    })),
  }));

  async function answer(name: string, call: McpCall): Promise<string> {
    const tool = tools.find((candidate) => candidate.name === name);
    if (tool) return run(tool, call);
    if (unlisted[name] && Object.hasOwn(unlisted, name)) return unlisted[name](call);
    const names = tools.map((candidate) => candidate.name);
    throw new Error(`There is no tool "${name}". ${suggest(name, names)}`);
  }

  server.setRequestHandler("tools/call", ({ params }, { mcpReq: { id, _meta = {}, signal } }) =>
    answer(params.name, { id: String(id), args: params.arguments ?? {}, meta: _meta, signal }).then(
      (text) => ({ content: [{ type: "text" as const, text }] }),
      (error) => ({ content: [{ type: "text" as const, text: messageOf(error) }], isError: true }),
    ),
  );

  const closed = new Promise<void>((resolve) => {
    server.onclose = resolve;
    process.stdin.once("close", resolve);
  });
  await server.connect(new StdioServerTransport());
  await closed;
}
