import type { TranscriptMessage } from "../../core/host.ts";
import { textOf } from "../shared/content.ts";
import type { SessionManager } from "./api.ts";

/** The messages on the branch of Pi's session tree that is in use. */
export function transcriptOf(manager: SessionManager): TranscriptMessage[] {
  const entries = manager.getBranch();
  const results = new Map(entries.map(({ message }) => [message?.toolCallId, message?.content]));
  return entries.flatMap(({ type, message, content }): TranscriptMessage[] => {
    if (type === "custom_message") return [{ role: "user", text: textOf(content) }];
    if (message?.role !== "user" && message?.role !== "assistant") return [];
    const calls = (Array.isArray(message.content) ? message.content : [])
      .filter((part) => part.type === "toolCall")
      .map(({ id, name, arguments: args }) => ({ name, args, output: textOf(results.get(id)) }));
    return [{ role: message.role, text: textOf(message.content), calls }];
  });
}
