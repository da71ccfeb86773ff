import { perSession, type Session } from "../../core/session.ts";
import type { HookInput } from "./dialect.ts";
import { type HookHost, PLAN_MODE } from "./host.ts";
import { ownName } from "./plugin.ts";
import { Transcript } from "./transcript.ts";

const state = perSession((): { role?: string; planning?: boolean } => ({}));

/** The agent that a session works as. It is stored, since Codex runs each sub-agent's hooks in another process. */
export function roleOf({ belay }: HookHost, session: Session): string | undefined {
  state(session).role ??= belay.store.records<string>("role").get(session.id) ?? "";
  return state(session).role || undefined;
}

export function assignRole(host: HookHost, session: Session, role: string): void {
  if (role !== (roleOf(host, session) ?? ""))
    host.belay.store.records<string>("role").put(session.id, session.root.id, role);
  state(session).role = role;
  session.agent = state(session).planning ? PLAN_MODE : role || undefined;
}

/** The session that a hook is about, brought up to date with all that happened since its last hook. */
export async function meet(host: HookHost, input: HookInput): Promise<Session> {
  const { belay, dialect, transcripts } = host;
  if (!belay.sessions.has(input.session_id)) belay.noteHost(input.session_id, dialect.name);
  const root = belay.session(input.session_id);
  const session = input.agent_id ? belay.session(input.agent_id, root) : root;

  if (input.permission_mode && !session.parent) state(root).planning = input.permission_mode === "plan";
  for (const member of session.lineage) assignRole(host, member, roleOf(host, member) ?? "");
  if (input.agent_type && session.parent) assignRole(host, session, ownName(input.agent_type));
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
