import type { Command } from "commander";
import { Belay } from "../../core/belay.ts";
import { codegraph } from "../../features/codegraph/index.ts";
import { features } from "../../features/index.ts";
import { lsp } from "../../features/lsp/index.ts";
import { structural } from "../../features/structural/index.ts";
import { bareHost, serveBare } from "../../hosts/mcp/bare.ts";
import { openProject } from "../open-project.ts";
import { examples, inProject } from "../options.ts";
import { defineOauth } from "./oauth.ts";

const OFFERED = [lsp, structural, codegraph];

export default function define(command: Command): void {
  defineOauth(command.command("oauth").description("log in to an MCP server, log out, or show the logins"));
  inProject(command.command("serve"))
    .description("offer the code tools to an MCP client, on stdio")
    .option("--read-only", "refuse renames and rewrites")
    .action(serve);
  examples(command, "mcp oauth login my-server", "mcp serve --read-only");
}

async function serve({ directory, readOnly = false }: { directory: string; readOnly?: boolean }): Promise<void> {
  // The other features stay in the list so that their settings are known.
  const parts = features.map((feature) => (OFFERED.includes(feature) ? feature : { ...feature, setup: () => ({}) }));
  const belay = new Belay(openProject(directory).directory, parts, bareHost);
  await serveBare(belay, readOnly);
  await belay.dispose();
}
