import { defineFeature } from "../../core/feature.ts";
import { claudeCodeSettings } from "./settings.ts";

export {
  type ClaudePlugin,
  claudeVariables,
  enabledPlugins,
  type PluginPlace,
  pluginPaths,
  pluginPlaces,
  withVariables,
} from "./plugins.ts";
export { readJson } from "./settings.ts";
export { claudeCodeSettings };

export const claudeCode = defineFeature({
  name: "claude-code",
  config: claudeCodeSettings,
  setup: () => ({}),
});
