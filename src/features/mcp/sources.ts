import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { isObject, type Json } from "../../core/config/jsonc.ts";
import type { Project } from "../../core/project.ts";
import { readJson } from "../../core/prompts/json-files.ts";
import { placesOf, userPlace } from "../../core/prompts/places.ts";
import type { Place, Report } from "../../core/prompts/prompt-files.ts";
import { readText } from "../../core/system/files.ts";
import { clip, messageOf } from "../../core/util/text.ts";
import {
  claudeCodeSettings,
  claudeVariables,
  enabledPlugins,
  pluginPlaces,
  settingsFiles,
} from "../claude-code/index.ts";
import { type Skill, variablesOf } from "../skills/index.ts";
import type { Server } from "./server.ts";
import { definition, mcpSettings } from "./settings.ts";

/** Reads servers from the places that people keep them. A broken entry is reported, and the others still load. */
export class Sources {
  constructor(
    private readonly project: Project,
    private readonly report: Report,
  ) {}

  /** Those in Belay's config, which has already withheld what is not trusted. */
  configured(): Server[] {
    const { config } = this.project;
    return Object.entries(config.read(mcpSettings).mcp.servers).map(([name, definition]) => {
      const fromRepository = config.layers.some(
        ({ source, settings }) => source.project && (settings.mcp as { servers?: Json } | undefined)?.servers?.[name],
      );
      return { name, definition, origin: fromRepository ? "repository" : "user" };
    });
  }

  /** Claude Code's, strongest first: the user's for this project, the repository's, the user's, then plugins'. */
  ofClaudeCode(): Server[] {
    const { project } = this;
    if (!project.config.read(claudeCodeSettings).claude_code.mcp) return [];
    const place = { path: join(process.env.CLAUDE_CONFIG_DIR || homedir(), ".claude.json"), fromRepository: false };
    const state = this.claudeState(place.path);
    const local = state.projects?.[project.directory] ?? state.projects?.[project.root];
    const files = placesOf(project, [".mcp.json", ".claude/.mcp.json"]).filter(({ fromRepository }) => fromRepository);
    const switchedOff = [local?.disabledMcpjsonServers, local?.disabledMcpServers].flat();
    const declined = settingsFiles(project).flatMap(({ settings }) => settings.disabledMcpjsonServers);
    return [
      ...this.listed(local?.mcpServers, place),
      ...files.flatMap((file) => this.inFile(file)).filter(({ name }) => !declined.includes(name)),
      ...this.inFile(userPlace(".claude/.mcp.json")),
      ...this.listed(state.mcpServers, place),
      ...enabledPlugins(project).flatMap((plugin) => {
        const inline = isObject(plugin.manifest.mcpServers) ? plugin.manifest.mcpServers : undefined;
        return [
          ...this.listed(inline, { path: plugin.folder, fromRepository: false }),
          ...pluginPlaces([plugin], "mcpServers", ".mcp.json").flatMap((file) => this.inFile(file)),
        ].map((server) => ({ ...server, variables: claudeVariables(project, plugin) }));
      }),
    ].filter(({ name }) => !switchedOff.includes(name));
  }

  ofSkill(skill: Skill): Server[] {
    const { name, frontMatter, file = name, folder, fromRepository } = skill;
    return [
      ...(folder ? this.inFile({ path: join(folder, "mcp.json"), fromRepository }) : []),
      ...this.listed(frontMatter.value("mcp"), { path: file, fromRepository }),
    ].map((server) => ({ ...server, skill: name, variables: variablesOf(this.project, skill) }));
  }

  /** Claude Code writes this file itself, and it grows to megabytes, so it takes the fast parser. */
  private claudeState(file: string): { mcpServers?: unknown; projects?: Record<string, Json | undefined> } {
    try {
      return JSON.parse(readText(file) ?? "{}") ?? {};
    } catch (error) {
      this.report(`${file} is skipped: ${error instanceof SyntaxError ? "it is not valid JSON" : messageOf(error)}.`);
      return {};
    }
  }

  private inFile(place: Place): Server[] {
    const { $schema, ...content } = readJson(this.project, place, this.report) ?? {};
    return this.listed(content.mcpServers ?? content.servers ?? content, place);
  }

  private listed(servers: unknown, { path: file, fromRepository }: Place): Server[] {
    if (servers !== undefined && !isObject(servers)) this.report(`${file}: its MCP servers must be listed by name.`);
    return Object.entries(isObject(servers) ? servers : {}).flatMap(([name, entry]): Server[] => {
      const { data, error } = definition.safeParse(entry);
      if (error) {
        const reason = clip(z.prettifyError(error).replaceAll("✖", ""), 300);
        this.report(`${file}: MCP server "${clip(name, 60)}" is skipped: ${reason}.`);
        return [];
      }
      const server = { name, definition: data, variables: claudeVariables(this.project) };
      const trustable = { kind: "MCP server", file, content: JSON.stringify({ [name]: data }) };
      return [fromRepository ? { ...server, origin: "repository", trustable } : { ...server, origin: "user" }];
    });
  }
}
