import { perSession, type Session } from "../../core/session.ts";
import type { HookInput } from "./dialect.ts";
import { type HookHost, PLAN_MODE } from "./host.ts";
import { Transcript } from "./transcript.ts";

/** The agent that a command or `belay run` chose. These hosts cannot switch agents, so Belay keeps count. */
export const role = perSession((): { name?: string } => ({}));

/** The session that a hook is about, brought up to date with all that happened since its last hook. */
export async function meet(host: HookHost, input: HookInput): Promise<Session> {
  const { belay, dialect, transcripts } = host;
  if (!belay.sessions.has(input.session_id)) belay.noteHost(input.session_id, dialect.name);
  const root = belay.session(input.session_id);
  const session = input.agent_id ? belay.session(input.agent_id, root) : root;

  if (session.parent) session.agent = childAgent(host, session, input.agent_type);
  else if (input.permission_mode) session.agent = input.permission_mode === "plan" ? PLAN_MODE : role(session).name;
  if (input.model) session.model = { provider: dialect.provider, id: input.model };

  if (input.transcript_path && !transcripts.has(session.id)) {
    transcripts.set(session.id, new Transcript(input.transcript_path, dialect));
  }
  for (const { reply, interrupted } of transcripts.get(session.id)?.news() ?? []) {
    if (interrupted) await belay.gate.turnEnded(session, { kind: "aborted" });
    if (!reply) continue;
    session.model = { provider: dialect.provider, id: reply.model };
    await belay.onUsage(session, reply.usage);
  }
  return session;
}

/** Codex names a sub-agent's role once, and may go on with it in another process. */
function childAgent({ belay }: HookHost, child: Session, type?: string): string | undefined {
  if (child.agent) return child.agent;
  const names = belay.store.records<string>("sub-agent");
  if (type) names.put(child.id, child.root.id, type.replace(/^belay:/, ""));
  return names.get(child.id);
}
