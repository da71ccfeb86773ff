import { McpServer } from "@modelcontextprotocol/server";
import * as z from "zod";

const text = (value) => ({ content: [{ type: "text", text: String(value) }] });

/** A real SDK server with one of everything. */
export function sampleServer() {
  const server = new McpServer({ name: "sample", version: "1" });
  const readOnly = { annotations: { readOnlyHint: true } };
  server.registerTool(
    "echo",
    { ...readOnly, description: "Says it back", inputSchema: z.object({ say: z.string() }) },
    ({ say }) => text(`echo: ${say}`),
  );
  server.registerTool("env", { inputSchema: z.object({ name: z.string() }) }, ({ name }) => text(process.env[name]));
  server.registerTool("pid", {}, () => text(process.pid));
  server.registerTool("hang", {}, () => new Promise(() => {}));
  server.registerTool(
    "crash",
    {},
    () => new Promise(() => process.stderr.write("out of cheese", () => process.exit(3))),
  );
  server.registerTool("picture", {}, () => ({
    content: [{ type: "image", mimeType: "image/png", data: btoa("PNG") }],
  }));
  server.registerResource("memo", "memo://one", {}, ({ href }) => ({
    contents: [{ uri: href, text: "first\nsecond" }],
  }));
  server.registerPrompt("greet", { argsSchema: z.object({ who: z.string() }) }, ({ who }) => ({
    messages: [{ role: "user", content: { type: "text", text: `Hello ${who}` } }],
  }));
  return server;
}
