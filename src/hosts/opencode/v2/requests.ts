import type { Belay } from "../../../core/belay.ts";
import { inputSchemaOf } from "../../../core/tools/run.ts";
import { withoutSkillListing } from "../own-files.ts";
import { modelRef } from "./catalog.ts";
import type { Context } from "./host.ts";

/** Shapes each request. Nothing here is stored, so it must come out the same at every step. */
export async function hookRequests(belay: Belay, context: Context): Promise<void> {
  const schemas = belay.kit.tools.map((tool) => [tool.name, inputSchemaOf(tool)] as const);
  await context.session.hook("context", async (event) => {
    const session = belay.session(event.sessionID);
    const model = modelRef(event.model);
    event.system = event.system
      .map((part) => ({ ...part, text: belay.kit.systemPrompt(session, model, withoutSkillListing(belay, part.text)) }))
      .filter(({ text }) => text);
    for (const [name, tool] of Object.entries(event.tools))
      tool.description = belay.kit.toolDescription(name, tool.description);
    // The host checks arguments against the registered schema, which also takes null.
    for (const [name, input] of schemas) if (event.tools[name]) event.tools[name].input = input;
    const { options, ...settings } = await belay.onTune(session);
    Object.assign(
      event.options,
      options,
      Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== undefined)),
    );
  });
}
