import * as z from "zod";
import { nameList, section } from "../../core/config/schema.ts";

// YAML and JSON both let people leave a port or a flag unquoted.
const text = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const seconds = z.number().positive().max(86_400);

/** A server as Claude Code's files and skills write it. Keys that other tools add are ignored. */
export const definition = z
  .object({
    type: z.string().optional().describe('"sse" for a server on the older HTTP transport.'),
    command: z.string().min(1).optional().describe("The program of a stdio server."),
    args: z.array(text).optional().describe("Its arguments."),
    env: z.record(z.string(), text).optional().describe("Its environment variables."),
    cwd: z.string().optional().describe("Its working directory; the project's unless set."),
    url: z.string().min(1).optional().describe("The address of an HTTP server."),
    headers: z.record(z.string(), text).optional().describe("The headers to send to it."),
    oauth: z
      .object({
        clientId: z.string().optional().describe("The id of a client that is already registered."),
        scopes: z
          .union([z.string(), z.array(z.string())])
          .optional()
          .describe("The scopes to ask for."),
        callbackPort: z.int().min(1).max(65_535).optional().describe("The port of the registered redirect address."),
      })
      .optional()
      .describe("Settings for `belay mcp oauth login`."),
    description: z.string().optional().describe("A few words on what the server is for."),
    disabled: z.boolean().optional().describe("Leave the server out."),
  })
  .refine(({ command, url }) => !command !== !url, 'give either "command" or "url"');

export type Definition = z.output<typeof definition>;

export const mcpSettings = {
  disabled_mcps: nameList("MCP servers to leave out."),
  mcp_env_allowlist: z
    .array(z.string())
    .default([])
    .describe(
      "Secret environment variables that a repository's MCP servers may use. Read from the user's config only.",
    ),
  websearch: section({
    provider: z.enum(["exa", "tavily"]).default("exa").describe("The service behind the websearch server."),
  }),
  mcp: section({
    servers: z.record(z.string(), definition).default({}).describe("MCP servers by name. One may replace a built-in."),
    connect_timeout_seconds: seconds.default(30).describe("How long a server may take to start or connect."),
    call_timeout_seconds: seconds.default(120).describe("How long a call may go without an answer or progress."),
    idle_seconds: seconds.default(300).describe("How long a skill's server is kept after its last use."),
  }),
};
