import { digest } from "../../core/util/text.ts";
import type { Chat } from "./chat.ts";
import { call, callPatiently } from "./http.ts";
import type { ChatSettings } from "./settings.ts";

const LONG_POLL_SECONDS = 20;
/** Reads from the earliest update that has not been confirmed. */
const UNCONFIRMED = "-1";

interface Message {
  message_id: number;
  chat: { id: number };
  from?: { id: number };
  text?: string;
  reply_to_message?: { message_id: number };
}

export function telegram(settings: ChatSettings): Chat | undefined {
  const { telegramBotToken: token, telegramChatId: room } = settings;
  if (!token || !room) return undefined;
  const base = `${settings.telegramApiUrl.replace(/\/$/, "")}/bot${token}`;
  return {
    name: "Telegram",
    room: String(room),
    feed: `telegram ${digest(token).slice(0, 16)}`,
    // A private chat has the id of its user. No user has a group's id.
    allowed: (settings.authorizedTelegramUserIds ?? [room]).map(String),
    async post(text, signal) {
      const body = { chat_id: room, text, link_preview_options: { is_disabled: true } };
      const answer: { result: Message } = JSON.parse(await callPatiently({ url: `${base}/sendMessage`, body, signal }));
      return String(answer.result.message_id);
    },
    startAfter: () => UNCONFIRMED,
    async read(after, signal) {
      const body = { offset: Number(after) + 1, timeout: LONG_POLL_SECONDS, allowed_updates: ["message"] };
      const request = { url: `${base}/getUpdates`, body, timeoutMs: (LONG_POLL_SECONDS + 5) * 1000, signal };
      const answer: { result: { update_id: number; message?: Message }[] } = JSON.parse(await call(request));
      const messages = answer.result.map(({ update_id, message }) => ({
        id: String(update_id),
        room: String(message?.chat.id),
        author: String(message?.from?.id),
        text: message?.text ?? "",
        replyTo: message?.reply_to_message?.message_id.toString(),
      }));
      // After a quiet week the ids start again at random, so an offset is dropped once it has confirmed its updates.
      return { messages, position: messages.at(-1)?.id ?? UNCONFIRMED };
    },
  };
}
