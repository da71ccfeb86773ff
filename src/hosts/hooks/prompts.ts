import { markOwn } from "../../core/gate/marking.ts";
import type { Session } from "../../core/session.ts";
import type { HookHost } from "./host.ts";
import { role } from "./sessions.ts";

/** `/name` or `$name`, perhaps with the plugin's prefix, and its arguments. */
const COMMAND = /^([/$])(belay:)?(\S+)\s*(.*)$/s;

/** Gives the context for a user's prompt, or the notice that takes its place. */
export async function answerPrompt(
  host: HookHost,
  session: Session,
  text: string,
): Promise<{ context: (string | undefined)[] } | { block: string }> {
  const { belay, dialect } = host;
  const [, sign, prefix, name = "", args = ""] = COMMAND.exec(text.trim()) ?? [];
  const isHosts = sign === "/" && !prefix && dialect.ownCommands.includes(name);
  const command = isHosts ? undefined : belay.commands.find((candidate) => candidate.name === name);
  const result = command ? await belay.onCommand(session, command, args) : { prompt: text };
  if ("notice" in result) return { block: host.outbox(session).notices.splice(0).join("\n") };

  host.outbox(session).aborted = false;
  const chosen = command?.agent ?? (session.parent ? undefined : process.env.BELAY_AGENT);
  const changed = chosen !== role(session).name;
  if (changed && session.agent === role(session).name) session.agent = chosen;
  role(session).name = chosen;
  const expanded = command && markOwn(`The user's command stands for this request:\n${result.prompt}`);
  return {
    context: [changed ? rolePrompt(host, session) : undefined, expanded, await belay.onPrompt(session, result.prompt)],
  };
}

export function rolePrompt({ belay }: HookHost, session: Session): string | undefined {
  const agent = belay.agents.find(({ name }) => name === role(session).name);
  return agent && markOwn(`Until the user's next message, work as this agent:\n${agent.prompt}`);
}
