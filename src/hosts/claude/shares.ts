import type { HookAnswer } from "../hooks/dialect.ts";
import type { McpCall } from "../mcp/serve-tools.ts";

/** Claude Code replaces more context than this, from any one hook, with a preview and the path of a file. */
const LIMIT = 10_000;

/** So the events that bring rules, skills and roles have this many hooks, and each carries a share. */
export const SHARES = 6;
export const SHARED_OUT = ["SessionStart", "UserPromptSubmit", "SubagentStart"];

const pending = new Map<string, { whole: Promise<HookAnswer>; taken: number }>();

export async function share({ args }: McpCall, answer: () => Promise<HookAnswer>): Promise<HookAnswer> {
  const { share: index, ...event } = args;
  if (index === undefined) return answer();
  const key = JSON.stringify(event);
  const entry = pending.get(key) ?? { whole: answer(), taken: 0 };
  pending.set(key, entry);
  if (++entry.taken === SHARES) pending.delete(key);

  const { hookSpecificOutput, ...rest } = await entry.whole;
  const additionalContext = split(hookSpecificOutput?.additionalContext ?? "")[Number(index)];
  return {
    ...(Number(index) === 0 && rest),
    ...(hookSpecificOutput &&
      additionalContext && { hookSpecificOutput: { ...hookSpecificOutput, additionalContext } }),
  };
}

/** Cuts at the ends of lines where it can. The last share takes all that is left. */
function split(text: string, shares = SHARES): string[] {
  if (text.length <= LIMIT || shares === 1) return [text];
  const lineEnd = text.lastIndexOf("\n", LIMIT);
  const end = lineEnd > LIMIT / 2 ? lineEnd : LIMIT;
  return [text.slice(0, end), ...split(text.slice(end), shares - 1)];
}
