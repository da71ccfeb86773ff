import { markOwn } from "../../core/gate/marking.ts";
import type { Session } from "../../core/session.ts";
import { commandsOf } from "../shared/agents.ts";
import type { HookHost } from "./host.ts";
import { assignRole, roleOf } from "./sessions.ts";

/** `/name` or `$name`, perhaps with the plugin's prefix, and its arguments. */
const COMMAND = /^([/$])(belay:)?(\S+)\s*(.*)$/s;

/** The agent that `belay run` asked for, until the first prompt takes it. */
let requested = process.env.BELAY_AGENT;

/** Gives the context for a user's prompt, or the notice that takes its place. May throw `PromptRefused`. */
export async function answerPrompt(
  host: HookHost,
  session: Session,
  text: string,
): Promise<{ context: (string | undefined)[] } | { block: string }> {
  const { belay, dialect } = host;
  const [, sign, prefix, name = "", args = ""] = COMMAND.exec(text.trim()) ?? [];
  const isHosts = sign === "/" && !prefix && dialect.ownCommands.includes(name);
  const command = isHosts ? undefined : commandsOf(belay.kit).find((candidate) => candidate.name === name);
  const result = command ? await belay.onCommand(session, command, args) : { prompt: text };
  if ("notice" in result) return { block: host.takeNotices(session) };

  host.outbox(session).aborted = false;
  const chosen = session.parent ? undefined : (command?.agent ?? requested);
  requested = undefined;
  const switches = chosen && chosen !== roleOf(host, session);
  if (switches) assignRole(host, session, chosen);
  return {
    context: [
      switches ? rolePrompt(host, session) : undefined,
      command && markOwn(`The user's command stands for this request:\n${result.prompt}`),
      await belay.onPrompt(session, result.prompt),
    ],
  };
}

/** A main session cannot be given another system prompt, so its agent's prompt comes as context. */
export function rolePrompt(host: HookHost, session: Session): string | undefined {
  const agent = session.parent ? undefined : host.belay.kit.agents.find(({ name }) => name === roleOf(host, session));
  return agent && markOwn(`From now on, work as this agent and no earlier one:\n${agent.prompt}`);
}
