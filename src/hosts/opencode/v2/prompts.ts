import { isDeepStrictEqual } from "node:util";
import type { Belay } from "../../../core/belay.ts";
import type { Session } from "../../../core/session.ts";
import { modelRef } from "./catalog.ts";
import type { Context, HostV2 } from "./host.ts";

export async function meet(belay: Belay, context: Context, sessionID: string): Promise<Session> {
  const known = belay.sessions.get(sessionID);
  if (known) return known;
  const { parentID } = await context.session.get({ sessionID });
  return belay.session(sessionID, parentID ? await meet(belay, context, parentID) : undefined);
}

export async function hookPrompts(belay: Belay, host: HostV2, context: Context): Promise<void> {
  await context.session.hook("prompt", async ({ sessionID, prompt }) => {
    const session = await meet(belay, context, sessionID);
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
    const text = await belay.onCompaction(await meet(belay, context, sessionID));
    // A message would miss the first request after the summary. The host folds entries into its new system prompt.
    const entry = { sessionID, key: "belay-state-at-last-summary" };
    const entries = context.session.instructions.entry;
    await (text ? entries.put({ ...entry, value: text }) : entries.remove(entry));
  });
}
