import type { Config as HookConfig } from "@opencode-ai/plugin";
import type { Config } from "@opencode-ai/sdk/v2";
import type { Belay } from "../../../core/belay.ts";
import { isObject } from "../../../core/config/jsonc.ts";
import { modelName } from "../../../core/session.ts";

// The host runs !`…` in a command's expanded text. A placeholder that stays empty keeps the arguments out of it.
const EMPTY_TEMPLATE = "$9999";

/** Adds Belay's agents and commands to the host's config. What the user set there wins. */
export function registerParts(belay: Belay, hookConfig: HookConfig): void {
  const config = hookConfig as Config;
  const hasQuestionRule = (rules: unknown): boolean =>
    typeof rules === "string" || (isObject(rules) && ("question" in rules || "*" in rules));

  config.agent ??= {};
  for (const { name, description, mode, prompt, model, default: isDefault } of belay.agents) {
    const own = config.agent[name];
    const mayAsk = mode !== "subagent" && !hasQuestionRule(config.permission) && !hasQuestionRule(own?.permission);
    const permission = mayAsk ? { question: "allow" as const, ...(own?.permission as object) } : own?.permission;
    const agent = {
      description,
      mode,
      prompt,
      model: model && modelName(model),
      variant: model?.variant,
      ...own,
      permission,
    };
    config.agent[name] = agent;
    if (isDefault && !own?.disable && !own?.hidden && agent.mode !== "subagent") config.default_agent ??= name;
  }

  config.command ??= {};
  for (const { name, description, agent } of belay.commands) {
    config.command[name] ??= { template: EMPTY_TEMPLATE, description, agent };
  }
  const userCommands = belay.commands.filter(({ name }) => config.command?.[name]?.template !== EMPTY_TEMPLATE);
  for (const command of userCommands) belay.commands.splice(belay.commands.indexOf(command), 1);
}
