import type { AgentConfig, Config } from "@opencode-ai/sdk/v2";
import type { Belay } from "../../../core/belay.ts";
import { isObject } from "../../../core/config/jsonc.ts";
import type { AgentChanges } from "../../../core/feature.ts";
import { modelName } from "../../../core/session.ts";
import { matchesWildcard } from "../../../core/util/text.ts";

const BUILT_IN = ["build", "plan", "general", "explore", "compaction", "title", "summary"];

/** Adds Belay's agents to the host's config, and changes the host's own. What the user set there wins. */
export function registerAgents(belay: Belay, config: Config): void {
  const { agents, hostAgents, disabled, order } = belay.kit.team;
  config.agent ??= {};
  const known = config.agent;
  const exists = (name: string): boolean => BUILT_IN.includes(name) || name in known;

  for (const agent of [...agents, ...hostAgents]) {
    const { name, description, mode, prompt, color, model } = agent;
    if (!prompt && !exists(name)) continue;
    const own = known[name];
    known[name] = {
      description,
      mode,
      prompt,
      color,
      ...(model && !own?.model && { model: modelName(model), variant: model.variant }),
      ...own,
      permission: permissionOf(agent, grantsFor(belay, config, agent), own),
    };
  }
  for (const name of disabled.filter(exists)) {
    known[name] = { ...known[name], disable: true };
  }
  config.default_agent ??= order.find((name) => {
    const agent = known[name];
    return exists(name) && !agent?.disable && !agent?.hidden && agent?.mode !== "subagent";
  });
}

/** What the host denies by default and the agent needs. An agent's `allow` would beat a rule of the user's. */
function grantsFor(belay: Belay, config: Config, { name, mode }: AgentChanges): string[] {
  const isRuled = (action: string, rules: unknown): boolean =>
    typeof rules === "string" || (isObject(rules) && Object.keys(rules).some((key) => matchesWildcard(action, key)));
  const asks = mode && mode !== "subagent" ? ["question"] : [];
  // The host's own `explore` lies beneath Belay's, and denies every tool that it does not list.
  const tools = name === "explore" ? [...belay.kit.toolNames, "skill"] : [];
  return [...asks, ...tools].filter(
    (action) => !isRuled(action, config.permission) && !isRuled(action, config.agent?.[name]?.permission),
  );
}

function permissionOf(
  { permissions = [] }: AgentChanges,
  grants: string[],
  own?: AgentConfig,
): AgentConfig["permission"] {
  if (typeof own?.permission === "string") return own.permission;
  const table: Record<string, Record<string, string>> = Object.fromEntries(
    grants.map((name) => [name, { "*": "allow" }]),
  );
  for (const { action, pattern, effect } of permissions) {
    // The last match wins, so a rule for everything replaces those before it.
    table[action] = { ...(pattern === "*" ? {} : table[action]), [pattern]: effect };
  }
  // Some actions, such as `question`, take no patterns.
  const rules = Object.entries(table).map(([action, rule]) => [
    action,
    (Object.keys(rule).length === 1 && rule["*"]) || rule,
  ]);
  return { ...Object.fromEntries(rules), ...own?.permission } as AgentConfig["permission"];
}
