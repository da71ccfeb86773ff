import { defineFeature } from "../../core/feature.ts";
import { claudeAgents } from "./agents.ts";
import { hookFiles } from "./hooks/definitions.ts";
import { claudeHooks } from "./hooks/events.ts";
import { claudeCodeSettings } from "./settings.ts";

export { agentFrom } from "./agents.ts";
export {
  type ClaudePlugin,
  claudeVariables,
  enabledPlugins,
  type PluginPlace,
  pluginPaths,
  pluginPlaces,
  pluginVariables,
  withVariables,
} from "./plugins.ts";
export { readJson } from "./settings.ts";
export { claudeCodeSettings };

export const claudeCode = defineFeature({
  name: "claude-code",
  config: claudeCodeSettings,
  async trustables(project, report = () => {}) {
    if (!project.config.read(claudeCodeSettings).claude_code.hooks) return [];
    return hookFiles(project, report).flatMap(({ trustable }) => trustable ?? []);
  },
  setup: (belay, { claude_code }) => ({
    ...(claude_code.hooks && claudeHooks(belay)),
    agents: claude_code.agents ? claudeAgents(belay) : [],
  }),
});
