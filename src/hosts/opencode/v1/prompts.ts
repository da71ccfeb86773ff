import type { Hooks } from "@opencode-ai/plugin";
import type { Config, Part, UserMessage } from "@opencode-ai/sdk/v2";
import { type Belay, PromptRefused } from "../../../core/belay.ts";
import { isOwnMessage } from "../../../core/gate/marking.ts";
import { modelRef } from "./catalog.ts";
import { textOf } from "./history.ts";
import type { HostV1 } from "./host.ts";

// The host runs !`…` in a command's expanded text. A placeholder that stays empty keeps the arguments out of it.
const EMPTY_TEMPLATE = "$9999";

/** Adds Belay's commands to the host's config. One of the user's with the same name wins. */
export function registerCommands({ kit }: Belay, config: Config): void {
  config.command ??= {};
  for (const command of [...kit.commands]) {
    const { name, description, agent } = command;
    config.command[name] ??= { template: EMPTY_TEMPLATE, description, agent };
    if (config.command[name].template !== EMPTY_TEMPLATE) kit.commands.splice(kit.commands.indexOf(command), 1);
  }
}

/** The hooks that see a command or a message before the host stores it. */
export function promptHooks(belay: Belay, host: HostV1): Hooks {
  const { noticeOnly } = host;
  return {
    async "command.execute.before"({ command: name, sessionID, arguments: args }, output) {
      const command = belay.kit.commands.find((candidate) => candidate.name === name);
      if (!command) return;
      const session = await host.meet(belay, sessionID);
      const result = await belay.onCommand(session, command, args);
      const part = "prompt" in result ? { text: result.prompt } : { text: result.notice, ignored: true };
      const files = output.parts.filter(({ type }) => type !== "text");
      output.parts.splice(0, output.parts.length, { type: "text", ...part } as (typeof files)[number], ...files);
    },

    async "chat.message"({ sessionID, model: named }, output) {
      const session = await host.meet(belay, sessionID);
      const message = output.message as UserMessage;
      const parts = output.parts as Part[];
      for (const name of belay.kit.disabledTools) message.tools = { ...message.tools, [name]: false };
      const last = parts.at(-1);
      if (!last) return;
      if (parts.every((part) => part.type === "text" && part.ignored)) return void noticeOnly.add(session);
      noticeOnly.delete(session);
      session.agent = message.agent;
      session.model = modelRef(message.model, message.model.variant);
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
  };
}
