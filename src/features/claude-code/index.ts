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
  pluginPlaces,
  pluginVariables,
  withVariables,
} from "./plugins.ts";
export { claudeCodeSettings, settingsFiles } from "./settings.ts";

export const claudeCode = defineFeature({
  name: "claude-code",
  config: claudeCodeSettings,
  trustables: async (project, report) => hookFiles(project, report).flatMap(({ trustable }) => trustable ?? []),
  async doctor(project) {
    const fix = "To have one run in other hosts, write it as a command, on an event that Belay raises.";
    return hookFiles(project).flatMap(({ unsupported }) =>
      unsupported ? { problem: unsupported, fix, warning: true } : [],
    );
  },
  setup: (belay, { claude_code }) => ({
    ...(claude_code.hooks && claudeHooks(belay)),
    agents: claude_code.agents ? claudeAgents(belay) : [],
  }),
});
