import type { Store } from "../../core/store/store.ts";
import type { Chat, ChatMessage } from "./chat.ts";
import { type CallError, pause } from "./http.ts";

/** Longer than any one read, so that only a reader that died leaves its turn to run out. */
const TURN_MS = 30_000;
const LONGEST_PAUSE_MS = 60_000;
/** What was written while nobody read for this long is for sessions that have ended. */
const STALE_MS = 86_400_000;

interface Cursor {
  position: string;
  /** When the feed may be read next. */
  freeAt: number;
}

export interface FeedReader {
  /** Called once for each message among all processes, inside the transaction that moves the cursor past it. */
  onMessage(message: ChatMessage): void;
  onRefused(error: Error): void;
  intervalMs: number;
  signal: AbortSignal;
}

/** Reads a chat until `signal` aborts. A bot may have one reader only, so all of a user's processes take turns. */
export async function readFeed(store: Store, chat: Chat, start: string, reader: FeedReader): Promise<void> {
  const { intervalMs, signal } = reader;
  const cursors = store.records<Cursor>("chat-cursor");
  const cursor = (): Cursor => cursors.get(chat.feed) ?? { position: start, freeAt: 0 };
  const change = (to: Partial<Cursor>): void => cursors.put(chat.feed, "", { ...cursor(), ...to });
  const takeTurn = (): string | undefined => {
    if (cursor().freeAt > Date.now()) return undefined;
    change({ freeAt: Date.now() + TURN_MS });
    return cursor().position;
  };

  if (cursor().freeAt < Date.now() - STALE_MS) cursors.delete(chat.feed);
  for (let failures = 0; !signal.aborted; await pause(intervalMs, signal).catch(() => {})) {
    const position = store.transaction(takeTurn);
    if (position === undefined) continue;
    let restMs = 0;
    try {
      const page = await chat.read(position, signal);
      failures = 0;
      store.transaction(() => {
        if (cursor().position !== position) return;
        for (const message of page.messages) reader.onMessage(message);
        change({ position: page.position });
      });
    } catch (error) {
      const { retryAfterMs } = error as CallError;
      if (!signal.aborted) restMs = retryAfterMs || Math.min(intervalMs * 2 ** failures++, LONGEST_PAUSE_MS);
      if (retryAfterMs === undefined && failures === 3) reader.onRefused(error as Error);
    }
    store.transaction(() => change({ freeAt: Date.now() + restMs }));
  }
}
