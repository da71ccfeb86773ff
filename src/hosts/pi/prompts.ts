import { once } from "node:events";
import { PromptRefused } from "../../core/belay.ts";
import type { ModelRef } from "../../core/session.ts";
import { commandsOf } from "../shared/agents.ts";
import type { Model } from "./api.ts";
import type { PiHost } from "./host.ts";
import { isDenied } from "./permissions.ts";
import type { Seat } from "./seat.ts";

const AGENT_NOTE = "belay-agent";

const refOf = (model?: Model): ModelRef | undefined => model && { provider: model.provider, id: model.id };

/** Gives the user's session its agent, and the commands that change it. */
export function registerCommands(host: PiHost): void {
  const { belay, main } = host;
  const { session, pi, context } = main;

  function workAs(agent: string): void {
    session.agent = agent;
    pi.appendEntry(AGENT_NOTE, agent);
  }

  session.agent = main.note(AGENT_NOTE) ?? belay.kit.team.order[0];
  const wanted = process.env.BELAY_AGENT;
  delete process.env.BELAY_AGENT;
  if (wanted) workAs(wanted);

  for (const command of commandsOf({ commands: belay.kit.commands, agents: host.team })) {
    pi.registerCommand(command.name, {
      description: command.description,
      async handler(args) {
        const result = await belay.onCommand(session, command, args);
        if ("notice" in result) return;
        if (command.agent) workAs(command.agent);
        if (!result.prompt) return belay.notify(session, `The agent is now ${session.agent}.`);
        pi.sendUserMessage(result.prompt, { deliverAs: "steer" });
        // `pi -p` ends when the command returns.
        if (!context.hasUI) await once(main.events, "rested");
      },
    });
  }
}

export function hookPrompts(host: PiHost, seat: Seat): void {
  const { belay, sdk } = host;
  const { session, pi, context } = seat;
  let picked = sdk.parseArgs(process.argv.slice(2)).model ? refOf(context.model) : undefined;

  pi.on("model_select", ({ model }) => {
    if (model === seat.routed) return;
    picked = refOf(model);
    session.model = picked;
  });

  pi.on("input", async ({ text, streamingBehavior }) => {
    if (!session.parent) {
      session.model = refOf(context.model);
      await belay.onRoute(session, text, picked);
    }
    session.model ??= refOf(context.model);
    await seat.useModel();
    try {
      const content = await belay.onPrompt(session, text);
      // Pi hands over queued messages one at a time, which would part the context from its prompt.
      if (content && streamingBehavior) return { action: "transform", text: `${text}\n\n${content}` };
      if (content) pi.sendMessage({ customType: "belay", content, display: false }, { deliverAs: "nextTurn" });
    } catch (error) {
      if (!(error instanceof PromptRefused) || session.parent) throw error;
      if (context.isIdle()) seat.events.emit("rested");
      return { action: "handled" };
    } finally {
      seat.events.emit("message");
    }
  });

  let hidden: string[] = [];
  pi.on("before_agent_start", ({ systemPromptOptions: options }) => {
    const prompt = host.team.find(({ name }) => name === session.agent)?.prompt;
    if (prompt && session.model) options.sections.belay = belay.kit.systemPrompt(session, session.model, prompt);
    // Belay's tool and shorter listing take the place of Pi's.
    if (belay.kit.toolNames.includes("skill")) options.skills = [];
    const tools = [...pi.getActiveTools(), ...hidden];
    hidden = tools.filter((name) => belay.kit.disabledTools.includes(name) || isDenied(host, session, name));
    pi.setActiveTools(tools.filter((name) => !hidden.includes(name)));
  });

  pi.on("session_tree", () => belay.dispatcher.emit("rewound", { session }));
}
