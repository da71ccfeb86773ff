import { isDeepStrictEqual } from "node:util";
import type { Belay } from "../../../core/belay.ts";
import { modelRef } from "./catalog.ts";
import type { Context, HostV2 } from "./host.ts";

/** The host applies the user's config afterwards, so a command of theirs wins. */
export async function registerCommands(belay: Belay, host: HostV2, context: Context): Promise<void> {
  await context.command.transform((editor) => {
    for (const command of belay.kit.commands) {
      const { name, description, agent } = command;
      editor.add({
        name,
        description,
        async execute({ sessionID, prompt, delivery }) {
          const session = await host.meet(belay, sessionID);
          const result = await belay.onCommand(session, command, prompt.text);
          if ("notice" in result) return;
          if (agent) await context.session.switchAgent({ sessionID, agent });
          await context.session.prompt({ ...prompt, sessionID, text: result.prompt, delivery });
        },
      });
    }
  });
}

export async function hookPrompts(belay: Belay, host: HostV2, context: Context): Promise<void> {
  await context.session.hook("prompt", async ({ sessionID, prompt }) => {
    const session = await host.meet(belay, sessionID);
    const info = await context.session.get({ sessionID });
    // The host lists its default agent first.
    session.agent = info.agent ?? session.agent ?? (await host.agents())[0]?.name;
    if (!session.parent) {
      const selected = info.model && modelRef(info.model);
      session.model = selected;
      await belay.onRoute(session, prompt.text, host.namedModel(session, selected));
      if (!isDeepStrictEqual(session.model, selected)) await host.useModel(session);
    }
    const text = await belay.onPrompt(session, prompt.text);
    if (text) prompt.text += `\n\n${text}`;
  });

  await context.session.hook("compaction", async ({ sessionID }) => {
    const text = await belay.onCompaction(await host.meet(belay, sessionID));
    // A message would miss the first request after the summary. The host folds entries into its new system prompt.
    const entry = { sessionID, key: "belay-state-at-last-summary" };
    const entries = context.session.instructions.entry;
    await (text ? entries.put({ ...entry, value: text }) : entries.remove(entry));
  });
}
