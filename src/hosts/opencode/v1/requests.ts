import type { Hooks } from "@opencode-ai/plugin";
import type { UserMessage } from "@opencode-ai/sdk/v2";
import type { Belay } from "../../../core/belay.ts";
import type { Session } from "../../../core/session.ts";
import { withoutSkillListing } from "../own-files.ts";
import { dropBlankText, fitForSummary, type StoredMessage } from "./history.ts";
import type { HostV1 } from "./host.ts";
import { keepTurnOpen } from "./one-shot.ts";

/** The most that the host keeps free for a reply. */
const MAX_REPLY_TOKENS = 32_000;

/** The input that a model takes, or undefined if the host does not know. */
const inputLimit = (limit: { context: number; input?: number; output: number }): number | undefined =>
  limit.input || Math.max(0, limit.context - Math.min(limit.output || MAX_REPLY_TOKENS, MAX_REPLY_TOKENS)) || undefined;

/** The hooks around each request to a model, those for a summary included. */
export function requestHooks(belay: Belay, host: HostV1): Hooks {
  /** A compaction prepares its request, then writes its summary. */
  const compacting = new Set<Session>();
  const summarising = new Set<Session>();
  const oneShot = keepTurnOpen(belay, host);

  return {
    async "experimental.chat.messages.transform"(_input, output) {
      const messages = output.messages as StoredMessage[];
      const session = belay.sessions.get(messages[0]?.info.sessionID ?? "");
      if (!session) return;
      if (compacting.has(session)) return fitForSummary(messages, session.window);
      const answer = messages.findLast(({ info }) => info.role === "assistant")?.info;
      const midTurn = answer?.role === "assistant" && answer.finish === "tool-calls" && belay.gate.isActive(session);
      const skip = host.noticeOnly.delete(session) ? !midTurn : !(await oneShot.needsRequest(session, messages));
      if (skip) await host.skipRequest(session);
      else await belay.gate.working(session);
      dropBlankText(messages);
    },

    async "experimental.chat.system.transform"({ sessionID, model }, { system }) {
      const session = belay.sessions.get(sessionID ?? "");
      if (!session || !system[0]) return;
      const text = withoutSkillListing(belay, system[0]);
      system[0] = belay.kit.systemPrompt(session, { provider: model.providerID, id: model.id }, text);
    },

    async "chat.params"({ sessionID, agent, model }, params) {
      const session = belay.sessions.get(sessionID);
      if (!session) return;
      if (agent === session.agent) {
        const { temperature, topP, maxTokens, options } = await belay.onTune(session);
        params.temperature = temperature ?? params.temperature;
        params.topP = topP ?? params.topP;
        params.maxOutputTokens = maxTokens ?? params.maxOutputTokens;
        Object.assign(params.options, options);
        session.window = inputLimit(model.limit);
      }
      if (agent === "compaction" && compacting.delete(session)) summarising.add(session);
      else if (agent !== "title" && summarising.delete(session)) {
        // The summary had no text to add Belay's state to, so that goes as mail, which brings its own tags.
        const text = (await belay.onCompaction(session))?.split("\n").slice(1, -1).join("\n");
        if (text) belay.inbox.post(session.id, { source: "compaction", text, wake: "quiet" });
      }
    },

    async "experimental.session.compacting"({ sessionID }) {
      compacting.add(await host.meet(belay, sessionID));
    },

    // A summary that was asked for over HTTP has no variant, and the turn would go on without one.
    async "experimental.compaction.autocontinue"({ sessionID, message }) {
      (message as UserMessage).model.variant ??= belay.sessions.get(sessionID)?.model?.variant;
    },

    async "experimental.text.complete"({ sessionID }, output) {
      const session = belay.sessions.get(sessionID);
      if (!session) return;
      if (!summarising.delete(session)) return oneShot.textEnded(session);
      const context = await belay.onCompaction(session);
      if (context) output.text += `\n\n${context}`;
    },
  };
}
