import type { Belay } from "../../../core/belay.ts";
import { inputSchemaOf } from "../../../core/tools/run.ts";
import { subAgentList } from "../../shared/agents.ts";
import { withoutSkillListing } from "../own-files.ts";
import { hostAgentV2, modelRef } from "./catalog.ts";
import type { Context } from "./host.ts";

/** Shapes each request. Nothing here is stored, so it must come out the same at every step. */
export async function hookRequests(belay: Belay, context: Context): Promise<void> {
  const schemas = belay.kit.tools.map((tool) => [tool.name, inputSchemaOf(tool)] as const);
  const delegates = belay.kit.tools.some(({ name }) => name === "task");
  await context.session.hook("context", async (event) => {
    const session = belay.session(event.sessionID);
    const model = modelRef(event.model);
    event.system = event.system
      .map((part) => ({ ...part, text: belay.kit.systemPrompt(session, model, withoutSkillListing(belay, part.text)) }))
      .filter(({ text }) => text);
    if (delegates && event.tools.task) event.tools.task.description += await subAgentsOf(context, event.agent);
    for (const [name, tool] of Object.entries(event.tools))
      tool.description = belay.kit.toolDescription(name, tool.description);
    // The host checks arguments against the registered schema, which also takes null.
    for (const [name, input] of schemas) if (event.tools[name]) event.tools[name].input = input;
    const { options, ...settings } = await belay.onTune(session);
    Object.assign(event.options, options);
    for (const [key, value] of Object.entries(settings)) if (value !== undefined) event.options[key] = value;
  });
}

async function subAgentsOf(context: Context, agent: string): Promise<string> {
  const { data: agents } = await context.agent.list();
  const rules = agents.find(({ id }) => id === agent)?.permissions ?? [];
  const isDenied = (name: string): boolean =>
    rules.findLast(({ action, resource }) => ["subagent", "*"].includes(action) && [name, "*"].includes(resource))
      ?.effect === "deny";
  const offered = agents.filter(({ id, mode, hidden }) => mode !== "primary" && !hidden && !isDenied(id));
  return subAgentList(offered.map(hostAgentV2));
}
