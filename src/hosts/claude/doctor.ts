import { join } from "node:path";
import { claudeFolder } from "../../core/prompts/places.ts";
import { readText } from "../../core/system/files.ts";
import type { Checkup, CheckupOptions, Preview } from "../driver.ts";
import { checkPlugin } from "../hooks/doctor.ts";
import { partsFor } from "../hooks/parts.ts";
import { marketFolder, PLUGIN_ID } from "../hooks/plugin.ts";
import { ask } from "../shared/program.ts";
import { claudeDialect } from "./dialect.ts";
import { pluginFiles } from "./plugin.ts";

export const preview = (): Preview => ({
  changes: [
    `Write the plugin to ${marketFolder()}`,
    `Have Claude Code add it to ${join(claudeFolder(), "settings.json")}`,
  ],
});

export async function doctor({ load }: CheckupOptions): Promise<Checkup> {
  return checkPlugin("claude", pluginFiles(await partsFor(claudeDialect)), async () => {
    const settings = readText(join(claudeFolder(), "settings.json")) ?? "";
    if (!new RegExp(`"${PLUGIN_ID}"\\s*:\\s*true`).test(settings)) throw new Error("The plugin is switched off.");
    if (!load) return;
    const report = await ask("claude", "mcp", "get", "plugin:belay:belay");
    if (!/Status:.* Connected/.test(report)) throw new Error(`Claude Code cannot start Belay: ${report}`);
  });
}
