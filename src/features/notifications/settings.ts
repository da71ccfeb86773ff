import * as z from "zod";
import { type Settings, section } from "../../core/config/schema.ts";

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

function isPrivateInTransit(address: string): boolean {
  if (!URL.canParse(address)) return false;
  const { protocol, hostname } = new URL(address);
  return protocol === "https:" || (protocol === "http:" && LOOPBACK.test(hostname));
}

const url = z.string().trim().refine(isPrivateInTransit, "give an https URL, or an http URL on localhost");
const token = z.string().trim();
// A Discord id is too long for a JSON number, so it must be a string.
const discordId = z.string().trim();
const telegramId = z.union([z.string().trim(), z.int()]);

const gateway = z.strictObject({
  type: z.enum(["http", "command"]).optional().describe("The kind of gateway; `command` if only a command is given."),
  url: url.optional().describe("Where an http gateway is sent the notice as JSON."),
  method: z.string().default("POST").describe("The HTTP method."),
  headers: z.record(z.string(), z.string()).default({}).describe("More HTTP headers."),
  command: z.string().optional().describe("The shell command of a command gateway, with `{{name}}` slots."),
  timeout: z.int().positive().max(300_000).optional().describe("Milliseconds to wait: 10,000 for http, else 5,000."),
});

const hook = z.strictObject({
  enabled: z.boolean().default(true).describe("Whether the event is sent."),
  gateway: z.string().describe("The name of the gateway that gets the event."),
  instruction: z.string().optional().describe("The text to send, with `{{name}}` slots; Belay's own if left out."),
});

export const notificationSettings = {
  notification: section({
    desktop: z.boolean().default(true).describe("Show a desktop notice when it is your turn."),
    min_turn_seconds: z.number().min(0).default(0).describe("Show no desktop notice for work quicker than this."),
    force_enable: z.boolean().default(false).describe("Show every desktop notice, whatever the other two keys say."),
  }),
  openclaw: section({
    enabled: z.boolean().default(false).describe("Send notices to the gateways, Discord and Telegram."),
    gateways: z.record(z.string(), gateway).default({}).describe("Webhooks and commands, by name."),
    hooks: z.record(z.string(), hook).default({}).describe("Which gateway gets which event."),
    replyListener: section({
      discordBotToken: token.optional().describe("The token of your Discord bot."),
      discordChannelId: discordId.optional().describe("The Discord channel that gets the notices."),
      discordMention: z.string().optional().describe("Who to mention in each notice, as `<@user>` or `<@&role>`."),
      authorizedDiscordUserIds: z.array(discordId).default([]).describe("The Discord users whose replies count."),
      discordApiUrl: url.default("https://discord.com/api/v10").describe("The address of Discord's API."),
      telegramBotToken: token.optional().describe("The token of your Telegram bot."),
      telegramChatId: telegramId.optional().describe("The Telegram chat that gets the notices."),
      authorizedTelegramUserIds: z
        .array(telegramId)
        .optional()
        .describe("The Telegram users whose replies count. In a private chat, its one user unless this is set."),
      telegramApiUrl: url.default("https://api.telegram.org").describe("The address of Telegram's Bot API."),
      pollIntervalMs: z.int().min(50).default(3000).describe("The pause between two looks for replies."),
      rateLimitPerMinute: z.int().min(1).default(10).describe("How many replies a minute are passed on."),
      maxMessageLength: z.int().min(1).default(500).describe("Longer replies are refused."),
      includePrefix: z.boolean().default(true).describe("Start a reply with the service that it came from."),
    }),
  }),
};

export type OpenClaw = Settings<typeof notificationSettings>["openclaw"];
export type ChatSettings = OpenClaw["replyListener"];
