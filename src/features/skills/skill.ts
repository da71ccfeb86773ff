import { dirname } from "node:path";
import type { Belay } from "../../core/belay.ts";
import type { Project } from "../../core/project.ts";
import type { FrontMatter } from "../../core/prompts/front-matter.ts";
import type { PromptFile } from "../../core/prompts/prompt-files.ts";
import { clip } from "../../core/util/text.ts";
import { type ClaudePlugin, pluginVariables, withVariables } from "../claude-code/index.ts";

/** Instructions that are loaded by name: a skill, or a command, which is a skill that only the user is offered. */
export interface Skill {
  name: string;
  description: string;
  body: string;
  frontMatter: FrontMatter;
  /** The file that defines it, and the folder that its relative paths start from. Built-in skills have neither. */
  file?: string;
  folder?: string;
  /** The repository supplies it, so whatever it would run waits for `belay trust`. */
  fromRepository: boolean;
  /** The kind of place that it is in, such as `.claude/skills`. */
  kind: string;
  plugin?: ClaudePlugin;
  isCommand: boolean;
  /** Whether the model may load it, and whether the user may. */
  forModel: boolean;
  forUser: boolean;
  /** As a slash command, it is meant for a sub-agent. */
  inChild: boolean;
}

export type Origin = Pick<Skill, "kind" | "plugin"> & { isCommand?: boolean };

/** Throws if the front matter is wrong. */
export function skillFrom(
  name: string,
  { path, fromRepository, frontMatter, body }: Omit<PromptFile, "path" | "bodyLine"> & { path?: string },
  { kind, plugin, isCommand = false }: Origin,
): Skill {
  if (!body) throw new Error("it has no instructions");
  const summary = [frontMatter.text("description"), frontMatter.text("when_to_use")].filter(Boolean).join(" ");
  return {
    name: `${plugin ? `${plugin.name}:` : ""}${name.replace(/\s+/g, "-")}`,
    description: clip(summary || (/[^\s#].*/.exec(body)?.[0] ?? ""), 1500),
    body,
    frontMatter,
    file: path,
    folder: path && !isCommand ? dirname(path) : undefined,
    fromRepository,
    kind,
    plugin,
    isCommand,
    forModel: !frontMatter.flag("disable-model-invocation"),
    forUser: frontMatter.flag("user-invocable") ?? true,
    inChild: frontMatter.flag("subtask") ?? frontMatter.text("context")?.toLowerCase() === "fork",
  };
}

/** Whether the host offers this skill by itself. */
export const isHostsOwn = ({ host }: Belay, { kind }: Skill): boolean => host.can.loads?.places.includes(kind) ?? false;

const ownVariables = ({ plugin, folder }: Skill): Record<string, string> => ({
  ...(plugin && pluginVariables(plugin)),
  ...(folder && { CLAUDE_SKILL_DIR: folder }),
});

export const variablesOf = ({ root }: Project, skill: Skill): Record<string, string> => ({
  CLAUDE_PROJECT_DIR: root,
  ...ownVariables(skill),
});

/** A skill as the model reads it. `body` is its instructions with their arguments filled in. */
export function skillText(skill: Skill, body: string = withVariables(skill.body, ownVariables(skill))): string {
  const base = skill.folder ? `\n\nThis skill's relative paths start from ${skill.folder}` : "";
  return `<skill name="${skill.name}">\n${body}${base}\n</skill>`;
}
