import type { Belay } from "./belay.ts";
import { coreSettings } from "./config/schema.ts";
import type { Agent, Command, Feature, FeatureParts, Hook, Team } from "./feature.ts";
import { handOffId } from "./hand-off.ts";
import type { ModelRef, Session } from "./session.ts";
import { gatewayTool } from "./tools/gateway.ts";
import type { Tool } from "./tools/tool.ts";
import { distinct } from "./util/distinct.ts";
import { messageOf } from "./util/text.ts";

/** What the features offer a host, less what the config disables. An adapter registers it. */
export class Kit {
  readonly hooks: Hook[];
  readonly commands: Command[];
  readonly team: Team;
  readonly agents: Agent[];
  /** The tools for the host to list. The gateway among them stands for the `rareTools`. */
  readonly tools: Tool[];
  readonly rareTools: Tool[];
  /** The names of all of Belay's tools, listed or not. */
  readonly toolNames: string[];
  /** The host's own tools, too, are hidden when the config disables them. */
  readonly disabledTools: string[];
  private readonly parts: FeatureParts[];

  constructor(belay: Belay) {
    const settings = belay.config.read(coreSettings);
    const runs = ({ name, inWorker }: Feature): boolean =>
      (handOffId() ? inWorker : undefined) ?? !settings.disabled_features.includes(name);
    this.parts = belay.features.filter(runs).map((feature) => setUp(belay, feature));
    const all = <Item>(pick: (parts: FeatureParts) => Item[] | undefined): Item[] =>
      this.parts.flatMap((parts) => pick(parts) ?? []);

    this.hooks = without(
      settings.disabled_hooks,
      all(({ hooks }) => hooks),
    );
    this.commands = without(settings.disabled_commands, distinct(all(({ commands }) => commands)));

    const offered = distinct(all(({ agents }) => agents));
    const asOffered = { agents: without(settings.disabled_agents, offered), hostAgents: [], disabled: [], order: [] };
    this.team = this.parts.find(({ team }) => team)?.team?.(offered) ?? asOffered;
    this.agents = this.team.agents;

    this.disabledTools = settings.disabled_tools;
    const tools = without(
      settings.disabled_tools,
      all(({ tools }) => tools),
    );
    this.rareTools = tools.filter((tool) => tool.summary && !settings.direct_tools.includes(tool.name));
    this.tools = tools.filter((tool) => !this.rareTools.includes(tool));
    if (this.rareTools.length)
      this.tools.push(gatewayTool(this.rareTools, (...call) => belay.calls.runWithHooks(...call)));
    this.toolNames = [...this.tools, ...this.rareTools].map(({ name }) => name);
  }

  get shellEnv(): Record<string, string> {
    return Object.assign({}, ...this.hooks.map((hook) => hook.shellEnv));
  }

  /** A part of the system prompt as `model` should see it. */
  systemPrompt(session: Session, model: ModelRef, text: string): string {
    const { prompt = "", guidance } = this.agents.find(({ name }) => name === session.agent) ?? {};
    const guided =
      guidance && text.startsWith(prompt) ? `${prompt}\n\n${guidance(model)}${text.slice(prompt.length)}` : text;
    return this.parts.reduce((result, part) => part.rewordSystem?.(result) ?? result, guided);
  }

  toolDescription(name: string, description: string): string {
    return this.parts.reduce((result, part) => part.describeTool?.(name, result) ?? result, description);
  }

  async dispose(): Promise<void> {
    await Promise.allSettled(this.parts.map(async (part) => part.dispose?.()));
  }
}

function setUp(belay: Belay, feature: Feature): FeatureParts {
  try {
    return feature.setup(belay, belay.config.read(feature.config ?? {}));
  } catch (error) {
    belay.warn(`The ${feature.name} feature did not start: ${messageOf(error)}`);
    return {};
  }
}

const without = <Item extends { name: string }>(disabled: string[], items: Item[]): Item[] =>
  items.filter(({ name }) => !disabled.includes(name));
