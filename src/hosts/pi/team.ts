import type { AgentChanges, Team } from "../../core/feature.ts";

/** Pi as it comes, as a sub-agent. */
const GENERAL: AgentChanges = { name: "general", mode: "subagent", description: "Any self-contained task" };

/** Pi has no agents of its own, so of those that Belay does not define, only the ones with a prompt exist. */
export function agentsInPi({ agents, hostAgents, disabled }: Team): AgentChanges[] {
  const general = { ...GENERAL, ...hostAgents.find(({ name }) => name === GENERAL.name) };
  const others = hostAgents.filter(({ name, prompt }) => prompt && name !== GENERAL.name);
  return [...agents, ...others, general].filter(({ name }) => !disabled.includes(name));
}
