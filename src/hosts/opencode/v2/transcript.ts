import type { Plugin } from "@opencode/plugin";
import type { TranscriptMessage } from "../../../core/host.ts";
import { textOf } from "../../shared/content.ts";

export async function transcriptOf({ session }: Plugin.Context, sessionID: string): Promise<TranscriptMessage[]> {
  const [{ revert }, entries] = await Promise.all([session.get({ sessionID }), session.context({ sessionID })]);
  // What the user took back stays in the history until the next prompt has been admitted.
  const end = entries.findIndex(({ id }) => id === revert?.messageID);
  return entries.slice(0, end < 0 ? undefined : end).flatMap((entry): TranscriptMessage[] => {
    if (entry.type === "user" || entry.type === "synthetic") return [{ role: "user", text: entry.text }];
    if (entry.type !== "assistant") return [];
    const calls = entry.content
      .filter((part) => part.type === "tool")
      .map(({ name, state }) => {
        const error = state.status === "error" ? state.error.message : "";
        return { name, args: state.input, output: state.status === "completed" ? textOf(state.content) : error };
      });
    return [{ role: "assistant", text: textOf(entry.content), calls }];
  });
}
