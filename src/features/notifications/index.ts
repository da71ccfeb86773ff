import { defineFeature, type Hook } from "../../core/feature.ts";
import { Conversation } from "./conversation.ts";
import { desktop } from "./desktop.ts";
import { discord } from "./discord.ts";
import { gatewayTargets } from "./gateways.ts";
import { callsTheUser, type Notice, noticing } from "./notices.ts";
import { Outbox, type Target } from "./outbox.ts";
import { notificationSettings } from "./settings.ts";
import { telegram } from "./telegram.ts";

export const notifications = defineFeature({
  name: "notifications",
  inWorker: false,
  config: notificationSettings,
  needsTrust: ["openclaw"],
  setup(belay, { notification, openclaw }) {
    const outbox = new Outbox(belay);
    const hook = (name: string, targetsOf: (notice: Notice) => Target[]): Hook => ({
      name,
      ...noticing(belay, (notice) => outbox.post(targetsOf(notice), notice)),
    });
    const isWanted = ({ elapsedMs }: Notice): boolean =>
      notification.force_enable || (notification.desktop && elapsedMs >= notification.min_turn_seconds * 1000);
    const hooks = [
      hook("session-notification", (notice) => (callsTheUser(notice) && isWanted(notice) ? [desktop] : [])),
    ];

    const { enabled, replyListener } = openclaw;
    const chats = enabled ? [discord(replyListener), telegram(replyListener)].filter((chat) => !!chat) : [];
    const conversations = chats.map((chat) => new Conversation(belay, chat, replyListener));
    if (enabled) {
      const targets = [...gatewayTargets(belay, openclaw), ...conversations];
      hooks.push(hook("openclaw", () => targets));
    }
    const untrusted = belay.config.untrusted.find(({ kind }) => kind === "openclaw");
    if (untrusted) belay.warn(`The notification targets in ${untrusted.file} wait for \`belay trust\`.`);

    return {
      hooks,
      async dispose() {
        await outbox.close();
        await Promise.all(conversations.map((conversation) => conversation.close()));
      },
    };
  },
});
