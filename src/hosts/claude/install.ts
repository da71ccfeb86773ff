import { rmSync } from "node:fs";
import { join } from "node:path";
import { partsFor } from "../hooks/parts.ts";
import { marketFolder, PLUGIN_ID, removePlugin, writePlugin } from "../hooks/plugin.ts";
import { ask } from "../hooks/program.ts";
import { claudeDialect } from "./dialect.ts";
import { pluginFiles } from "./plugin.ts";
import { claudeHome } from "./rules.ts";

export async function install(): Promise<string> {
  writePlugin("claude", pluginFiles(await partsFor(claudeDialect)));
  await ask("claude", "plugin", "marketplace", "add", marketFolder());
  await ask("claude", "plugin", "install", PLUGIN_ID);
  return `Added Belay to Claude Code in ${claudeHome()}.`;
}

export async function uninstall(): Promise<string> {
  const markets: { name: string }[] = JSON.parse(await ask("claude", "plugin", "marketplace", "list", "--json"));
  const had = markets.some(({ name }) => name === "belay");
  // This removes the marketplace's plugin too, but not its cached copy.
  if (had) await ask("claude", "plugin", "marketplace", "remove", "belay");
  rmSync(join(claudeHome(), "plugins", "cache", "belay"), { recursive: true, force: true });
  removePlugin("claude");
  return had ? "Removed Belay from Claude Code." : "Belay is not in Claude Code.";
}
