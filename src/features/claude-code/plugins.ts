import { join, resolve } from "node:path";
import * as z from "zod";
import { isObject, type Json } from "../../core/config/jsonc.ts";
import type { Project } from "../../core/project.ts";
import { readJson } from "../../core/prompts/json-files.ts";
import { claudeFolder, type KnownPlace } from "../../core/prompts/places.ts";
import type { Report } from "../../core/prompts/prompt-files.ts";
import { contains } from "../../core/system/paths.ts";
import { claudeCodeSettings, settingsFiles } from "./settings.ts";

export const PLUGINS = ".claude/plugins";

export interface ClaudePlugin {
  name: string;
  /** What `${CLAUDE_PLUGIN_ROOT}` stands for. */
  folder: string;
  /** What `${CLAUDE_PLUGIN_DATA}` stands for. */
  dataFolder: string;
  /** Its `.claude-plugin/plugin.json`. */
  manifest: Json;
}

const install = z.object({ installPath: z.string(), projectPath: z.string().optional() });
const installs = z.union([z.array(install), install.transform((only) => [only])]);

/** The installed Claude Code plugins that are switched on here, without Belay's own. */
export function enabledPlugins(project: Project, report: Report = () => {}): ClaudePlugin[] {
  const { plugins: wanted, plugins_override } = project.config.read(claudeCodeSettings).claude_code;
  if (!wanted) return [];
  const home = join(claudeFolder(), "plugins");
  const read = (path: string): Json | undefined => readJson(project, { path, fromRepository: false }, report);
  const index = join(home, "installed_plugins.json");
  const installed = read(index)?.plugins;
  if (!isObject(installed)) return [];
  const files = settingsFiles(project, report);

  return Object.entries(installed).flatMap(([id, entry]) => {
    const [name = id] = id.split("@");
    const votes = files.flatMap(({ settings: { enabledPlugins }, fromRepository }) =>
      isObject(enabledPlugins) && id in enabledPlugins ? { on: Boolean(enabledPlugins[id]), fromRepository } : [],
    );
    const found = installs.safeParse(entry).data;
    if (!found) report(`${index} does not say where ${id} is installed.`);
    const local = found?.find(({ projectPath }) => projectPath && contains(projectPath, project.directory));
    const chosen = local ?? found?.find(({ projectPath }) => !projectPath);
    // A repository cannot switch on what the user switched off, unless they installed it for this project.
    const vetoed = !local && votes.some((vote) => !vote.fromRepository && !vote.on);
    if (!chosen || name === "belay" || !(plugins_override[id] ?? (votes[0]?.on && !vetoed))) return [];
    const folder = chosen.installPath;
    const dataFolder = join(home, "data", id.replace(/[^\w-]/g, "-"));
    return { name, folder, dataFolder, manifest: read(join(folder, ".claude-plugin", "plugin.json")) ?? {} };
  });
}

export interface PluginPlace extends KnownPlace {
  plugin?: ClaudePlugin;
}

/** Where plugins keep one kind of part: the usual path, and those that a manifest adds under `key`. */
export const pluginPlaces = (plugins: ClaudePlugin[], key: string, usual: string = key): PluginPlace[] =>
  plugins.flatMap((plugin) => {
    const named = [usual, plugin.manifest[key]].flat().filter((path) => typeof path === "string");
    const paths = new Set(named.map((path) => resolve(plugin.folder, path)));
    return [...paths].map((path) => ({ kind: PLUGINS, path, fromRepository: false, plugin }));
  });

export const pluginVariables = ({ folder, dataFolder }: ClaudePlugin): Record<string, string> => ({
  CLAUDE_PLUGIN_ROOT: folder,
  CLAUDE_PLUGIN_DATA: dataFolder,
});

/** The variables that Claude Code gives to the prompts and programs of a project or plugin. */
export const claudeVariables = ({ root }: Project, plugin?: ClaudePlugin): Record<string, string> => ({
  CLAUDE_PROJECT_DIR: root,
  ...(plugin && pluginVariables(plugin)),
});

/** Fills in `${NAME}` for these variables alone, never from the environment. */
export const withVariables = (text: string, variables: Record<string, string>): string =>
  text.replace(/\$\{(CLAUDE_\w+)\}/g, (slot, name: string) => variables[name] ?? slot);
