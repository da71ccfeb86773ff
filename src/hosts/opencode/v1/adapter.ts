import type { Hooks, PluginInput } from "@opencode-ai/plugin";
import { Belay } from "../../../core/belay.ts";
import type { Feature } from "../../../core/feature.ts";
import { registerAgents } from "./agents.ts";
import { eventHook } from "./events.ts";
import { HostV1 } from "./host.ts";
import { promptHooks, registerCommands } from "./prompts.ts";
import { requestHooks } from "./requests.ts";
import { toolHooks } from "./tools.ts";

export function serveV1(input: PluginInput, features: Feature[]): Hooks {
  const host = new HostV1(input.client, input.directory, () => input.serverUrl);
  const belay = new Belay(input.directory, features, host);
  return {
    async config(config) {
      host.config = config as typeof host.config;
      registerAgents(belay, host.config);
      registerCommands(belay, host.config);
    },
    event: eventHook(belay, host),
    ...promptHooks(belay, host),
    ...requestHooks(belay, host),
    ...toolHooks(belay, input.worktree),
    dispose: () => belay.dispose(),
  };
}
