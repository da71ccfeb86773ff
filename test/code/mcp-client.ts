import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";
import { CLI } from "../harness/machine.ts";

/** The official MCP client, on `belay mcp serve` in a desk's project. */
export async function mcpClient(desk, ...flags) {
  const transport = new StdioClientTransport({
    command: process.execPath,
    args: [CLI, "mcp", "serve", ...flags],
    cwd: desk.project,
    env: desk.machine.env,
  });
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  onTestFinished(() => client.close());
  return {
    pid: transport.pid,
    close: () => client.close(),
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
    call: async (name, args) => (await client.callTool({ name, arguments: args })).content[0].text,
  };
}
