import { basename } from "node:path";
import type { Belay } from "../../core/belay.ts";
import type { Agent } from "../../core/feature.ts";
import { placesOf } from "../../core/prompts/places.ts";
import { type PromptFile, PromptFiles } from "../../core/prompts/prompt-files.ts";
import type { ModelRef } from "../../core/session.ts";
import { clip } from "../../core/util/text.ts";
import {
  type ClaudePlugin,
  claudeVariables,
  enabledPlugins,
  type PluginPlace,
  pluginPlaces,
  withVariables,
} from "./plugins.ts";
import { claudeCodeSettings } from "./settings.ts";

/** The host's permission for each of Claude Code's tools. */
const ACTIONS: Record<string, string[]> = {
  edit: ["edit", "write", "multiedit"],
  bash: ["bash"],
  read: ["read"],
  grep: ["grep"],
  glob: ["glob"],
  webfetch: ["webfetch"],
  websearch: ["websearch"],
  task: ["agent", "task"],
};

const MODEL_ALIASES: Record<string, string> = {
  opus: "claude-opus-5",
  sonnet: "claude-sonnet-5",
  haiku: "claude-haiku-4-5",
};

const AGENT_FILE = /^(?!readme\.md$).*\.md$/i;

/** A file must not take the place of an agent that the host's own work relies on. */
const HOSTS_OWN = ["build", "plan", "general", "title", "summary", "compaction"];

/** The sub-agents of `.claude/agents` and of plugins, strongest first. */
export function claudeAgents(belay: Belay): Agent[] {
  const report = (problem: string): void => belay.warn(problem);
  const files = new PromptFiles<Agent>(belay.root, report);
  const places: PluginPlace[] = [
    ...placesOf(belay, [".claude/agents"]),
    ...pluginPlaces(enabledPlugins(belay, report), "agents"),
  ];
  return places
    .filter(({ kind }) => !belay.host.can.loads?.places.includes(kind))
    .flatMap((place) => files.readAll(files.find(place, AGENT_FILE), (file) => agentFrom(belay, file, place.plugin)));
}

export function agentFrom(belay: Belay, { path, frontMatter, body }: PromptFile, plugin?: ClaudePlugin): Agent {
  const name = `${plugin ? `${plugin.name}:` : ""}${frontMatter.text("name") ?? basename(path).slice(0, -".md".length)}`;
  const description = frontMatter.text("description");
  if (!description || !body) throw new Error("an agent needs a description and a prompt");
  if (HOSTS_OWN.includes(name)) throw new Error(`the host has an agent named ${name}`);
  const tools = (key: string): string[] =>
    frontMatter.list(key).flatMap((item) => item.toLowerCase().match(/[\w*-]+(\(.*?\))?/g) ?? []);
  const allowed = tools("tools").map((tool) => tool.replace(/\(.*/, ""));
  const allowsAll = allowed.includes("*") || (!allowed.length && !Array.isArray(frontMatter.value("tools")));
  const refused = tools("disallowedTools");
  const isDenied = (names: string[]): boolean =>
    names.some((tool) => refused.includes(tool)) || !(allowsAll || names.some((tool) => allowed.includes(tool)));
  const denied = Object.entries(ACTIONS).flatMap(([action, names]) => (isDenied(names) ? action : []));
  const onlyReads =
    frontMatter.text("permissionMode") === "plan" || (denied.includes("edit") && denied.includes("bash"));
  return {
    name,
    // Descriptions often run on into pages of examples.
    description: clip(description.replace(/\\n/g, " ").replace(/\s*(Examples?:\s*)?<example>.*/s, ""), 300),
    mode: "subagent",
    prompt: withVariables(body, claudeVariables(belay, plugin)),
    access: onlyReads ? "read" : "write",
    permissions: denied.map((action) => ({ action, pattern: "*", effect: "deny" })),
    model: modelOf(belay, frontMatter.text("model")?.toLowerCase() ?? ""),
    skills: frontMatter
      .list("skills")
      .map((skill) => (plugin && !skill.includes(":") ? `${plugin.name}:${skill}` : skill)),
  };
}

/** A file names a model but no provider, so it counts only once the user has chosen one. */
function modelOf(belay: Belay, name: string): ModelRef | undefined {
  const provider = belay.config.read(claudeCodeSettings).claude_code.anthropic_provider;
  const id = name.startsWith("claude-") ? name : MODEL_ALIASES[name];
  return provider && id ? { provider, id } : undefined;
}
