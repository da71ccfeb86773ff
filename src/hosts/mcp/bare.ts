import { randomUUID } from "node:crypto";
import type { Belay } from "../../core/belay.ts";
import type { Host } from "../../core/host.ts";
import { contains } from "../../core/system/paths.ts";
import { GATEWAY } from "../../core/tools/gateway.ts";
import type { PermissionRequest } from "../../core/tools/tool.ts";

const unsupported = (): Promise<never> => Promise.reject(new Error("An MCP client has no sessions to act on."));

/** Any MCP client as a host: it calls tools, and offers nothing in return. */
export const bareHost: Host = {
  can: { todoTool: true, goalCommand: true, fileArgument: "filePath", wake: false, act: true, children: false },
  send: unsupported,
  createChild: unsupported,
  prompt: unsupported,
  abort: async () => {},
  transcript: async () => [],
  agents: async () => [],
  notify: async (_, text) => console.error(text),
};

/** Lists every tool directly. The client approves each call, and no call reaches beyond the project. */
export async function serveBare(belay: Belay, readOnly: boolean): Promise<void> {
  const { serveTools } = await import("./serve-tools.ts");
  const session = belay.session(`mcp-${randomUUID()}`);
  const permit = async (request: PermissionRequest): Promise<void> => {
    if (readOnly && request.kind === "edit") throw new Error("This server is read-only. Nothing was written.");
    if (!("path" in request && contains(belay.root, request.path))) throw new Error("That is outside the project.");
  };
  return serveTools({
    tools: [...belay.kit.tools.filter(({ name }) => name !== GATEWAY), ...belay.kit.rareTools],
    async run(tool, { id, args, signal }) {
      return (await belay.calls.runWithHooks(tool, args, { session, callId: id, signal, permit })).output;
    },
  });
}
