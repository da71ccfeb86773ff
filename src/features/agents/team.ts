import type { Belay } from "../../core/belay.ts";
import { promptSetting } from "../../core/config/prompt-setting.ts";
import { coreSettings } from "../../core/config/schema.ts";
import type { Agent, AgentChanges, PermissionRule, Team } from "../../core/feature.ts";
import { distinct } from "../../core/util/distinct.ts";
import { paragraphs } from "../../core/util/text.ts";
import { CATEGORY_AGENT, Wishes } from "../models/index.ts";
import { ROLES, type Role } from "./roster.ts";
import { agentSettings, type Override } from "./settings.ts";

const BEYOND_READING = ["bash", "grep", "glob", "webfetch", "websearch", "todowrite", "skill", "belay"];

/** Applies the user's settings to the agents of all features, and to those that only the host knows. */
export function assemble(belay: Belay, offered: Agent[]): Team {
  const { agents: overrides, agent_order } = belay.config.read(agentSettings);
  const disabled = new Set([
    ...belay.config.read(coreSettings).disabled_agents,
    ...Object.keys(overrides).filter((name) => overrides[name]?.disable),
  ]);
  const wishes = new Wishes(belay);
  const text = (name: string, key: string): string | undefined => promptSetting(belay, ["agents", name, key]);
  const withAppendix = (name: string, prompt: string): string =>
    paragraphs(prompt.trim(), text(name, "prompt_append")?.trim());

  function changesTo(name: string): AgentChanges {
    const { description, mode, color, ...override } = overrides[name] ?? {};
    const changes = { description, mode, color, model: wishes.configuredModel(name) };
    const defined = Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined));
    return { name, ...defined, permissions: rulesFor(name, override) };
  }

  function adjusted(agent: Agent): Agent {
    const changes = changesTo(agent.name);
    const prompt = text(agent.name, "prompt");
    return {
      ...agent,
      ...changes,
      prompt: withAppendix(agent.name, prompt ?? agent.prompt),
      guidance: prompt ? undefined : agent.guidance,
      permissions: [...(agent.permissions ?? []), ...(changes.permissions ?? [])],
    };
  }

  // Of two agents with one name, the first counts, so no file takes the place of a role.
  const agents = distinct(offered)
    .filter(({ name }) => !disabled.has(name))
    .map(adjusted);
  const others = Object.keys(overrides).filter(
    (name) => !disabled.has(name) && !offered.some((agent) => agent.name === name),
  );
  const hostAgents = others.map((name) => {
    const prompt = text(name, "prompt");
    return { ...changesTo(name), ...(prompt && { prompt: withAppendix(name, prompt) }) };
  });
  const isPrimary = (name: string): boolean =>
    !disabled.has(name) && [...agents, ...hostAgents].find((agent) => agent.name === name)?.mode !== "subagent";
  const order = new Set([...agent_order, ...agents.filter(({ mode }) => mode === "primary").map(({ name }) => name)]);
  return { agents, hostAgents, disabled: [...disabled], order: [...order].filter(isPrimary) };
}

/** The user's rules, then the role's, which take tools out of the agent's list. The guard is what holds the role. */
function rulesFor(name: string, { permission = {}, tools = {} }: Override): PermissionRule[] {
  const role = ROLES[name];
  const denied = [
    ...Object.keys(tools).filter((tool) => !tools[tool]),
    ...(role?.access === "read" ? ["edit"] : []),
    ...(role?.delegates?.length === 0 ? ["task"] : []),
    ...(role?.onlyReads ? BEYOND_READING : []),
  ];
  return [
    ...Object.entries(permission).flatMap(([action, rule]) => {
      const effects = typeof rule === "string" ? { "*": rule } : rule;
      return Object.entries(effects).map(([pattern, effect]) => ({ action, pattern, effect }));
    }),
    ...outOfReach(role).map((pattern) => ({ action: "task", pattern, effect: "deny" as const })),
    ...denied.map((action) => ({ action, pattern: "*", effect: "deny" as const })),
  ];
}

/** The roster's agents that are not for this role to start, which the host then does not list for it. */
function outOfReach(role?: Role): string[] {
  if (role?.access === "plan") return [CATEGORY_AGENT];
  const only = role?.delegates;
  return only?.length ? [...Object.keys(ROLES), "general"].filter((name) => !only.includes(name)) : [];
}
