import type { Hooks } from "@opencode-ai/plugin";
import type { Belay } from "../../../core/belay.ts";
import { withoutSkillListing } from "../own-files.ts";

type Params = Parameters<NonNullable<Hooks["chat.params"]>>[1];

export const systemHook = (belay: Belay): Hooks => ({
  async "experimental.chat.system.transform"({ sessionID, model }, { system }) {
    const session = belay.sessions.get(sessionID ?? "");
    if (session && system[0])
      system[0] = belay.kit.systemPrompt(
        session,
        { provider: model.providerID, id: model.id },
        withoutSkillListing(belay, system[0]),
      );
  },
});

export async function tuneRequest(belay: Belay, sessionID: string, params: Params): Promise<void> {
  const { temperature, topP, maxTokens, options } = await belay.onTune(belay.session(sessionID));
  params.temperature = temperature ?? params.temperature;
  params.topP = topP ?? params.topP;
  params.maxOutputTokens = maxTokens ?? params.maxOutputTokens;
  Object.assign(params.options, options);
}
