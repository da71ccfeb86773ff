import { rmSync } from "node:fs";
import { join } from "node:path";
import { claudeFolder } from "../../core/prompts/places.ts";
import { partsFor } from "../hooks/parts.ts";
import { marketFolder, PLUGIN_ID, removePlugin, removeWithoutHost, writePlugin } from "../hooks/plugin.ts";
import { ask, findProgram, requireProgram } from "../shared/program.ts";
import { claudeDialect } from "./dialect.ts";
import { pluginFiles } from "./plugin.ts";

export async function install(): Promise<string> {
  requireProgram("claude");
  writePlugin("claude", pluginFiles(await partsFor(claudeDialect)));
  await ask("claude", "plugin", "marketplace", "add", marketFolder());
  await ask("claude", "plugin", "install", PLUGIN_ID);
  return `Added Belay to Claude Code in ${claudeFolder()}.`;
}

export async function uninstall(): Promise<string> {
  if (!findProgram("claude")) return removeWithoutHost("claude");
  const markets: { name: string }[] = JSON.parse(await ask("claude", "plugin", "marketplace", "list", "--json"));
  const had = markets.some(({ name }) => name === "belay");
  // This removes the marketplace's plugin too, but not its cached copy.
  if (had) await ask("claude", "plugin", "marketplace", "remove", "belay");
  rmSync(join(claudeFolder(), "plugins", "cache", "belay"), { recursive: true, force: true });
  removePlugin("claude");
  return had ? "Removed Belay from Claude Code." : "Belay is not in Claude Code.";
}
