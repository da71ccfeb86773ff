import * as z from "zod";
import type { Json } from "../../core/config/jsonc.ts";
import { section } from "../../core/config/schema.ts";
import type { Project } from "../../core/project.ts";
import { readJson } from "../../core/prompts/json-files.ts";
import { placesOf } from "../../core/prompts/places.ts";
import type { Place, Report } from "../../core/prompts/prompt-files.ts";

const on = (what: string): z.ZodDefault<z.ZodBoolean> =>
  z.boolean().default(true).describe(`Use Claude Code's ${what}.`);

export const claudeCodeSettings = {
  claude_code: section({
    mcp: on("MCP servers"),
    commands: on("commands"),
    skills: on("skills"),
    agents: on("agents"),
    hooks: on("hooks"),
    plugins: on("installed plugins"),
    plugins_override: z
      .record(z.string(), z.boolean())
      .default({})
      .describe("Plugins, as name@marketplace, to switch on or off whatever Claude Code's settings say."),
    anthropic_provider: z.string().optional().describe("The provider for an agent whose model is a Claude alias."),
  }),
};

export interface SettingsFile extends Place {
  settings: Json;
}

export const readSettings = (project: Project, places: Place[], report: Report): SettingsFile[] =>
  places.flatMap((place) => {
    const settings = readJson(project, place, report);
    return settings ? { ...place, settings } : [];
  });

/** Claude Code's settings files, strongest first. */
export const settingsFiles = (project: Project, report: Report = () => {}): SettingsFile[] =>
  readSettings(project, placesOf(project, [".claude/settings.local.json", ".claude/settings.json"]), report);
