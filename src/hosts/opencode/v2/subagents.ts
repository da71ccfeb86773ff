import type { Context } from "./host.ts";

/** Ends the description of `task` with the agents that it can start, as OpenCode 1 does by itself. */
export async function listSubagents(context: Context): Promise<void> {
  await context.session.hook("context", async ({ agent, tools: { task } }) => {
    if (!task) return;
    const { data: agents } = await context.agent.list();
    const rules = agents.find(({ id }) => id === agent)?.permissions ?? [];
    const isDenied = (name: string): boolean =>
      rules.findLast(({ action, resource }) => ["subagent", "*"].includes(action) && [name, "*"].includes(resource))
        ?.effect === "deny";
    const lines = agents
      .filter(({ id, mode, hidden }) => mode !== "primary" && !hidden && !isDenied(id))
      .map(({ id, description }) => `- ${id}: ${description ?? ""}`);
    task.description += `\nAgents:\n${lines.join("\n")}`;
  });
}
