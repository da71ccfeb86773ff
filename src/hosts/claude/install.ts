import { rmSync } from "node:fs";
import { join } from "node:path";
import { claudeFolder } from "../../core/prompts/places.ts";
import { readText } from "../../core/system/files.ts";
import type { Checkup, CheckupOptions, Preview } from "../driver.ts";
import { checkPlugin } from "../hooks/doctor.ts";
import { partsFor } from "../hooks/parts.ts";
import { marketFolder, PLUGIN_ID, removePlugin, removeWithoutHost, writePlugin } from "../hooks/plugin.ts";
import { ask, findProgram, requireProgram } from "../shared/program.ts";
import { claudeDialect } from "./dialect.ts";
import { pluginFiles } from "./plugin.ts";

const settingsFile = (): string => join(claudeFolder(), "settings.json");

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

export const preview = (): Preview => ({
  changes: [`Write the plugin to ${marketFolder()}`, `Have Claude Code add it to ${settingsFile()}`],
});

export async function doctor({ load }: CheckupOptions): Promise<Checkup> {
  return checkPlugin("claude", pluginFiles(await partsFor(claudeDialect)), async () => {
    const settings = readText(settingsFile()) ?? "";
    if (!new RegExp(`"${PLUGIN_ID}"\\s*:\\s*true`).test(settings)) throw new Error("The plugin is switched off.");
    if (!load) return;
    const report = await ask("claude", "mcp", "get", "plugin:belay:belay");
    if (!/Status:.* Connected/.test(report)) throw new Error(`Claude Code cannot start Belay: ${report}`);
  });
}
