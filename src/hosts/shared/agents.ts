import type { AgentChanges, Command, PermissionRule } from "../../core/feature.ts";
import { suggest } from "../../core/util/text.ts";
import { UsageError } from "../driver.ts";

/** The host's spelling of the agent that a user named. */
export const findAgent = (wanted: string | undefined, names: string[]): string | undefined =>
  names.find((name) => name.toLowerCase() === wanted?.toLowerCase());

export const noSuchAgent = (wanted: string, names: string[]): Error =>
  new UsageError(`There is no agent "${wanted}". ${suggest(wanted, names)}`);

export function requireAgent(wanted: string, names: string[]): string {
  const name = findAgent(wanted, names);
  if (!name) throw noSuchAgent(wanted, names);
  return name;
}

/** In a host with no list of agents to pick from, each primary agent is a command too. */
export function commandsOf({ commands, agents }: { commands: Command[]; agents: AgentChanges[] }): Command[] {
  const run: Command["run"] = async (_, prompt) => ({ prompt });
  const primary = agents.filter(({ mode }) => mode !== "subagent");
  const free = primary.filter(({ name }) => !commands.some((command) => command.name === name));
  return [...commands, ...free.map(({ name, description = "" }) => ({ name, description, agent: name, run }))];
}

/** False if the last rule on editing any file at all denies it. */
export const allowsEdits = (rules: PermissionRule[] = []): boolean =>
  rules.findLast(({ action, pattern }) => ["edit", "*"].includes(action) && pattern === "*")?.effect !== "deny";

/** Ends the description of `task` with the agents that it can start, as OpenCode 1 does by itself. */
export const subAgentList = (agents: { name: string; description?: string }[]): string =>
  `\nAgents:${agents.map(({ name, description = "" }) => `\n- ${name}: ${description}`).join("")}`;
