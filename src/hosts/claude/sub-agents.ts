import type { HookInput } from "../hooks/dialect.ts";

/** The main session's background sub-agents whose results it has not been given, and whether each has ended. */
const unreported = new Map<string, boolean>();

/**
 * A sub-agent that ends while its parent writes a last reply is gone from Stop's `background_tasks`, though its result
 * is about to start another turn. This puts it back, for that one Stop.
 */
export function withUnreported(input: HookInput): HookInput {
  const { hook_event_name: event, agent_id, prompt = "", background_tasks = [] } = input;
  const launch = input.tool_response as { isAsync?: boolean; agentId?: string } | undefined;
  if (!agent_id && launch?.isAsync && launch.agentId) unreported.set(launch.agentId, false);
  if (event === "SubagentStop" && agent_id && unreported.has(agent_id)) unreported.set(agent_id, true);
  for (const [, id = ""] of prompt.matchAll(/<task-id>(.+?)<\/task-id>/g)) unreported.delete(id);
  if (event !== "Stop") return input;
  const ended = [...unreported].flatMap(([id, hasEnded]) => (hasEnded ? { id, type: "subagent" } : []));
  for (const { id } of ended) unreported.delete(id);
  return { ...input, background_tasks: [...background_tasks, ...ended] };
}
