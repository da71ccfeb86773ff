import type { Belay } from "../../../core/belay.ts";
import { matchesWildcard } from "../../../core/util/text.ts";
import { inHostTerms, STRICTNESS } from "../child-rules.ts";
import { hostModel } from "./catalog.ts";
import type { Context } from "./host.ts";

/** Registers Belay's agents, and changes the host's own. The host applies the user's config afterwards, so that wins. */
export async function registerAgents(belay: Belay, context: Context): Promise<void> {
  const { agents, hostAgents, disabled, order } = belay.kit.team;
  const all = [...agents, ...hostAgents];

  await context.agent.transform((editor) => {
    // The host has an `explore` too, whose rules deny Belay's tools.
    for (const name of [...disabled, ...agents.map((agent) => agent.name)]) editor.remove(name);
    for (const { name, description, mode, prompt, color, model, permissions } of all) {
      // The agents of the user's host config are not there yet. Routing and the guards still apply to them.
      if (!prompt && !editor.get(name)) continue;
      const changes = {
        description,
        mode: mode ?? (editor.get(name) ? undefined : "all"),
        color,
        system: prompt,
        model: model && hostModel(model),
      };
      editor.update(name, (agent) => {
        Object.assign(agent, Object.fromEntries(Object.entries(changes).filter(([, value]) => value)));
        agent.permissions.push(...inHostTerms(permissions));
      });
    }
    // Agents are listed as they were added.
    const place = (id: string): number => (order.includes(id) ? order.indexOf(id) : order.length);
    for (const agent of editor.list().toSorted((a, b) => place(a.id) - place(b.id))) {
      editor.remove(agent.id);
      editor.update(agent.id, (added) => Object.assign(added, agent));
    }
    if (order[0]) editor.default(order[0]);
  });

  // The host puts the user's global rules after an agent's, where they would undo its limits.
  await context.permission.hook("evaluate", (event) => {
    const rules = inHostTerms(all.find(({ name }) => name === event.agent)?.permissions);
    for (const resource of event.resources) {
      const rule = rules.findLast(
        (rule) => matchesWildcard(event.action, rule.action) && matchesWildcard(resource, rule.resource),
      );
      if (rule && STRICTNESS.indexOf(rule.effect) > STRICTNESS.indexOf(event.effect)) event.effect = rule.effect;
    }
  });
}
