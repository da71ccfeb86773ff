import type { Hooks } from "@opencode-ai/plugin";
import type { Part, UserMessage } from "@opencode-ai/sdk/v2";
import { type Belay, PromptRefused } from "../../../core/belay.ts";
import { isOwnMessage } from "../../../core/gate/marking.ts";
import type { Session } from "../../../core/session.ts";
import { inputLimit } from "./compaction.ts";
import { dropBlankText, fitForSummary } from "./history.ts";
import { type HostV1, type StoredMessage, textOf } from "./host.ts";
import { keepTurnOpen } from "./one-shot.ts";
import { tuneRequest } from "./requests.ts";

/** The hooks around a message and the requests that answer it. */
export function promptHooks(belay: Belay, host: HostV1): Hooks {
  /** Sessions whose latest message is only a notice, which the host would otherwise have the model answer. */
  const noticeOnly = new Set<Session>();
  /** A compaction prepares its request, then writes its summary. */
  const compacting = new Set<Session>();
  const summarising = new Set<Session>();
  const oneShot = keepTurnOpen(belay, host);

  async function meet(id: string): Promise<Session> {
    const known = belay.sessions.get(id);
    if (known) return known;
    const { parentID } = await host.info(id);
    return belay.session(id, parentID ? await meet(parentID) : undefined);
  }

  return {
    async "command.execute.before"({ command: name, sessionID, arguments: args }, output) {
      const command = belay.kit.commands.find((candidate) => candidate.name === name);
      if (!command) return;
      const session = await meet(sessionID);
      const result = await belay.onCommand(session, command, args);
      const part = "prompt" in result ? { text: result.prompt } : { text: result.notice, ignored: true };
      const files = output.parts.filter(({ type }) => type !== "text");
      output.parts.splice(0, output.parts.length, { type: "text", ...part } as (typeof files)[number], ...files);
    },

    async "chat.message"({ sessionID, model: named }, output) {
      const session = await meet(sessionID);
      const message = output.message as UserMessage;
      const parts = output.parts as Part[];
      for (const name of belay.kit.disabledTools) message.tools = { ...message.tools, [name]: false };
      const last = parts.at(-1);
      if (!last) return;
      if (parts.every((part) => part.type === "text" && part.ignored)) return void noticeOnly.add(session);
      noticeOnly.delete(session);
      session.agent = message.agent;
      session.model = { provider: message.model.providerID, id: message.model.modelID, variant: message.model.variant };
      // Synthetic parts beside the user's own are the contents of attached files.
      const typed = parts.filter((part) => !("synthetic" in part && part.synthetic));
      if (!session.parent && !isOwnMessage(textOf(parts))) {
        await belay.onRoute(session, textOf(typed), named && session.model);
        const { provider, id, variant } = session.model;
        message.model = { providerID: provider, modelID: id, variant };
      }
      const text = await belay.onPrompt(session, textOf(typed.length ? typed : parts)).catch((error) => {
        if (!(error instanceof PromptRefused)) throw error;
        // The host stores the message whatever a plugin says, but sends none of it once it is ignored.
        const texts = parts.filter((part) => part.type === "text").map((part) => ({ ...part, ignored: true }));
        parts.splice(0, parts.length, ...texts);
        noticeOnly.add(session);
      });
      if (text)
        parts.push({ id: `${last.id}z`, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    async "experimental.chat.messages.transform"(_input, output) {
      const messages = output.messages as StoredMessage[];
      const session = belay.sessions.get(messages[0]?.info.sessionID ?? "");
      if (!session) return;
      if (compacting.has(session)) return fitForSummary(messages, session.window);
      const answer = messages.findLast(({ info }) => info.role === "assistant")?.info;
      const midTurn = answer?.role === "assistant" && answer.finish === "tool-calls" && belay.gate.isActive(session);
      const skip = noticeOnly.delete(session) ? !midTurn : !(await oneShot.needsRequest(session, messages));
      if (skip) await host.skipRequest(session);
      else await belay.gate.working(session);
      dropBlankText(messages);
    },

    async "experimental.session.compacting"({ sessionID }) {
      compacting.add(await meet(sessionID));
    },

    async "chat.params"({ sessionID, agent, model }, params) {
      const session = belay.sessions.get(sessionID);
      if (session && agent === session.agent) await tuneRequest(belay, sessionID, params);
      if (session && agent === session.agent) session.window = inputLimit(model.limit);
      if (session && agent === "compaction" && compacting.delete(session)) summarising.add(session);
      else if (session && agent !== "title" && summarising.delete(session)) {
        // The summary had no text to add Belay's state to.
        const text = await belay.onCompaction(session);
        if (text)
          belay.inbox.post(session.id, {
            source: "compaction",
            text: text.split("\n").slice(1, -1).join("\n"),
            wake: "quiet",
          });
      }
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
