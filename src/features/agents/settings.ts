import * as z from "zod";
import { isObject, type Json } from "../../core/config/jsonc.ts";
import { agentModelFields, toolSwitches, workerHost } from "../models/index.ts";
import { ROLES } from "./roster.ts";

const effect = z.enum(["allow", "ask", "deny"]);

const override = agentModelFields.extend({
  description: z.string().optional().describe("When to use the agent, in a few words for the model."),
  prompt: z.string().optional().describe("Text, or a file:// address, that replaces the agent's prompt."),
  prompt_append: z.string().optional().describe("Text, or a file:// address, added to the agent's prompt."),
  mode: z.enum(["primary", "subagent", "all"]).optional().describe("Whether you, other agents or both can use it."),
  color: z
    .string()
    .regex(/^#[\da-f]{6}$/i, "Give a colour as #rrggbb")
    .optional()
    .describe("Its colour in the host, as #rrggbb."),
  skills: z.array(z.string()).optional().describe("Skills that the agent starts with."),
  host: workerHost,
  tools: toolSwitches,
  permission: z
    .record(z.string(), z.union([effect, z.record(z.string(), effect)]))
    .optional()
    .describe("The host's permission rules for this agent. They cannot widen its role."),
  disable: z.boolean().optional().describe("Leave the agent out."),
});

export type Override = z.output<typeof override>;

export const agentSettings = {
  agents: z.record(z.string(), override).default({}).describe("Changes to agents, by name, and new agents."),
  agent_definitions: z
    .array(z.string())
    .default([])
    .describe("Markdown files that each define a sub-agent, as in .claude/agents."),
  agent_order: z
    .array(z.string())
    .default(["sisyphus", "hephaestus", "prometheus", "atlas"])
    .describe("The order of the primary agents. New sessions start with the first."),
  default_run_agent: z.string().optional().describe("The agent that `belay run` uses when none is given."),
};

const OLD_NAMES: Record<string, string> = {
  omo: "sisyphus",
  "omo-plan": "prometheus",
  "planner-sisyphus": "prometheus",
  "orchestrator-sisyphus": "atlas",
  "plan-consultant": "metis",
  "opencode-builder": "build",
};

/** Gives the roster's name for an old or display name, such as `Momus (Plan Critic)`. Other names stay as they are. */
function currentName(name: unknown): unknown {
  if (typeof name !== "string") return name;
  const bare = name.toLowerCase().replace(/\s*\(.*\)$| - .*$/, "");
  return OLD_NAMES[bare] ?? (bare in ROLES ? bare : name);
}

export function fromIncumbent(settings: Json): void {
  const switches = settings.sisyphus_agent ?? settings.omo_agent;
  if (isObject(switches)) {
    const off = [switches.disabled && "sisyphus", switches.planner_enabled === false && "prometheus"].filter(Boolean);
    if (off.length) settings.disabled_agents = [settings.disabled_agents ?? [], off].flat();
    delete switches.disabled;
    delete switches.planner_enabled;
  }
  for (const key of ["disabled_agents", "agent_order"]) {
    const names = settings[key];
    if (Array.isArray(names)) settings[key] = names.map(currentName);
  }
  if (settings.default_run_agent) settings.default_run_agent = currentName(settings.default_run_agent);
  if (!isObject(settings.agents)) return;
  const agents = Object.fromEntries(Object.entries(settings.agents).map(([name, value]) => [currentName(name), value]));
  // There, the planner's `prompt` only ever added to the built-in one.
  const planner = agents.prometheus;
  if (isObject(planner) && planner.prompt && !planner.prompt_append) {
    planner.prompt_append = planner.prompt;
    delete planner.prompt;
  }
  settings.agents = agents;
}
