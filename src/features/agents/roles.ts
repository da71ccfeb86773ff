import type { Belay } from "../../core/belay.ts";
import type { Access } from "../../core/feature.ts";
import type { HostAgent } from "../../core/host.ts";
import type { Session } from "../../core/session.ts";
import { CATEGORY_AGENT } from "../models/index.ts";
import { ROLES } from "./roster.ts";

/** Whether a child's parent could write when it last briefed the child. The user may switch the parent's agent later. */
const briefedByWriter = new WeakMap<Session, boolean>();

const ownAccess = (belay: Belay, agent?: string): Access =>
  belay.kit.agents.find(({ name }) => name === agent)?.access ?? "write";

/** What a session may change. Beneath an agent that does not write, nobody does. */
export function accessOf(belay: Belay, session: Session): Access {
  const { parent } = session;
  const inherits = !parent || (briefedByWriter.get(session) ?? accessOf(belay, parent) === "write");
  return inherits ? ownAccess(belay, session.agent) : "read";
}

export function noteBriefing(belay: Belay, session: Session): void {
  if (session.parent) briefedByWriter.set(session, accessOf(belay, session.parent) === "write");
}

export interface Delegation {
  /** The agents that it may start: the roster's, the host's and the user's own. */
  agents: HostAgent[];
  /** Whether it may give out tasks by category. */
  categories: boolean;
}

/** Whom a session's agent may delegate to, by its role. The host's permission rules apply on top. */
export async function delegation(belay: Belay, session: Session): Promise<Delegation> {
  const only = ROLES[session.agent ?? ""]?.delegates;
  const writes = accessOf(belay, session) === "write";
  const agents = (await belay.host.agents()).filter(
    ({ name, mode }) =>
      mode !== "primary" &&
      !belay.kit.team.disabled.includes(name) &&
      (only?.includes(name) ?? (writes || name !== CATEGORY_AGENT)),
  );
  return { agents, categories: agents.some(({ name }) => name === CATEGORY_AGENT) };
}
