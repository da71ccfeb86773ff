import type { Config as HookConfig } from "@opencode-ai/plugin";
import type { Config } from "@opencode-ai/sdk/v2";
import type { Belay } from "../../../core/belay.ts";
import { registerAgents } from "./agents.ts";

// The host runs !`…` in a command's expanded text. A placeholder that stays empty keeps the arguments out of it.
const EMPTY_TEMPLATE = "$9999";

/** Adds Belay's agents and commands to the host's config. What the user set there wins. */
export function registerParts(belay: Belay, hookConfig: HookConfig): void {
  const config = hookConfig as Config;
  registerAgents(belay, config);

  config.command ??= {};
  for (const { name, description, agent } of belay.kit.commands) {
    config.command[name] ??= { template: EMPTY_TEMPLATE, description, agent };
  }
  const userCommands = belay.kit.commands.filter(({ name }) => config.command?.[name]?.template !== EMPTY_TEMPLATE);
  for (const command of userCommands) belay.kit.commands.splice(belay.kit.commands.indexOf(command), 1);
}
