import type { Belay } from "../../../core/belay.ts";
import { registerAgents } from "./agents.ts";
import type { Context } from "./host.ts";
import { meet } from "./prompts.ts";

/** Registers Belay's agents and commands. The host applies the user's config afterwards, so that wins. */
export async function registerParts(belay: Belay, context: Context): Promise<void> {
  await registerAgents(belay, context);

  await context.command.transform((editor) => {
    for (const command of belay.kit.commands) {
      const { name, description, agent } = command;
      editor.add({
        name,
        description,
        async execute({ sessionID, prompt, delivery }) {
          const session = await meet(belay, context, sessionID);
          const result = await belay.onCommand(session, command, prompt.text);
          if ("notice" in result) return;
          if (agent) await context.session.switchAgent({ sessionID, agent });
          await context.session.prompt({ ...prompt, sessionID, text: result.prompt, delivery });
        },
      });
    }
  });
}
