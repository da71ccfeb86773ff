import { randomBytes } from "node:crypto";
import type { Chat } from "./chat.ts";
import { call, callPatiently } from "./http.ts";
import type { ChatSettings } from "./settings.ts";

const SUPPRESS_EMBEDS = 1 << 2;
const MAX_CONTENT = 2000;
const REPLY = 19;

interface Message {
  id: string;
  type: number;
  author: { id: string };
  content: string;
  message_reference?: { message_id?: string };
}

export function discord(settings: ChatSettings): Chat | undefined {
  const { discordBotToken: token, discordChannelId: room, discordMention: mention = "" } = settings;
  if (!token || !room) return undefined;
  const url = `${settings.discordApiUrl.replace(/\/$/, "")}/channels/${encodeURIComponent(room)}/messages`;
  const headers = { authorization: `Bot ${token}`, "user-agent": "DiscordBot (belay-harness, 1)" };
  const mentioned = (pattern: RegExp): string[] => [...mention.matchAll(pattern)].map(([, id]) => String(id));
  return {
    name: "Discord",
    room,
    feed: `discord ${room}`,
    allowed: settings.authorizedDiscordUserIds,
    async post(text, signal) {
      const body = {
        content: `${mention} ${text.replace(/[\\*_~`|>#[\]<@]|^-/gm, "\\$&")}`.trim().slice(0, MAX_CONTENT),
        allowed_mentions: { parse: [], users: mentioned(/<@!?(\d+)>/g), roles: mentioned(/<@&(\d+)>/g) },
        flags: SUPPRESS_EMBEDS,
        // With these, a request that is tried again posts nothing twice.
        nonce: randomBytes(12).toString("hex"),
        enforce_nonce: true,
      };
      return (JSON.parse(await callPatiently({ url, headers, body, signal })) as Message).id;
    },
    startAfter: (messageId) => messageId,
    async read(after, signal) {
      const page = await call({ url: `${url}?after=${after}&limit=100`, method: "GET", headers, signal });
      // Discord lists the newest first.
      const messages = (JSON.parse(page) as Message[])
        .reverse()
        .map(({ id, type, author, content, message_reference }) => ({
          id,
          room,
          author: author.id,
          text: content,
          replyTo: type === REPLY ? message_reference?.message_id : undefined,
        }));
      return { messages, position: messages.at(-1)?.id ?? after };
    },
  };
}
