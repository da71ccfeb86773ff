import type { Command } from "commander";
import { examples } from "../options.ts";
import { defineOauth } from "./oauth.ts";
import { defineServe } from "./serve.ts";

export default function define(command: Command): void {
  defineOauth(command.command("oauth").description("log in to an MCP server, log out, or show the logins"));
  defineServe(command.command("serve").description("offer the code tools to an MCP client, on stdio"));
  examples(command, "mcp oauth login my-server", "mcp serve --read-only");
}
