import type { Belay } from "../../../core/belay.ts";
import type { Session } from "../../../core/session.ts";
import { modelFields } from "./catalog.ts";
import { type StoredMessage, textOf } from "./history.ts";
import { type HostV1, isOneShot } from "./host.ts";

interface OneShot {
  textEnded(session: Session): Promise<void>;
  /** False if the host is about to make a request that nothing calls for. */
  needsRequest(session: Session, messages: StoredMessage[]): Promise<boolean>;
}

/**
 * `opencode run` exits at the first idle, too early for Belay to continue. So after each text an empty message is
 * stored, which no model sees but which makes the host prepare one more request. By then it is known whether the turn
 * was over. If so, the gate decides: its message fills the empty one, or the request is skipped.
 */
export function keepTurnOpen(belay: Belay, host: HostV1): OneShot {
  const held = new Set<Session>();
  return {
    async textEnded(session) {
      if (!isOneShot || session.parent || held.has(session)) return;
      held.add(session);
      const body = { agent: session.agent, ...modelFields(session.model), parts: [], noReply: true };
      await host.call("POST", `/session/${session.id}/message`, body);
    },

    async needsRequest(session, messages) {
      const empty = messages.at(-1);
      const answer = messages.findLast(({ info }) => info.role === "assistant");
      if (!held.delete(session) || !empty || empty.parts.length || answer?.info.role !== "assistant") return true;
      if (answer.info.finish === "tool-calls" || answer.parts.some(({ type }) => type === "tool")) return true;

      host.inFlight.set(session, async (text) => {
        const messageID = empty.info.id;
        const part = { id: messageID.replace("msg", "prt"), sessionID: session.id, messageID, type: "text", text };
        empty.parts.push(await host.call("PATCH", `/session/${session.id}/message/${messageID}/part/${part.id}`, part));
      });
      await belay.gate.turnEnded(session, { kind: "finished", reply: textOf(answer.parts) });
      host.inFlight.delete(session);
      return empty.parts.length > 0;
    },
  };
}
