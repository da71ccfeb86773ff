import type { Hooks } from "@opencode-ai/plugin";
import type { UserMessage } from "@opencode-ai/sdk/v2";
import type { Belay } from "../../../core/belay.ts";

/** The most that the host keeps free for a reply. */
const MAX_REPLY_TOKENS = 32_000;

/** The input that a model takes, or undefined if the host does not know. */
export const inputLimit = (limit: { context: number; input?: number; output: number }): number | undefined =>
  limit.input || Math.max(0, limit.context - Math.min(limit.output || MAX_REPLY_TOKENS, MAX_REPLY_TOKENS)) || undefined;

export const compactionHooks = (belay: Belay): Hooks => ({
  // A summary that was asked for over HTTP has no variant, and the turn would go on without one.
  async "experimental.compaction.autocontinue"({ sessionID, message }) {
    (message as UserMessage).model.variant ??= belay.sessions.get(sessionID)?.model?.variant;
  },
});
