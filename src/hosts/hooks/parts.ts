import { homedir } from "node:os";
import type { Agent, Command } from "../../core/feature.ts";
import { features } from "../../features/index.ts";
import { commandsOf } from "../shared/agents.ts";
import type { Dialect } from "./dialect.ts";
import { HookHost } from "./host.ts";

export interface SubAgent {
  name: string;
  description: string;
  prompt: string;
  /** The model that the user set for it, if the host's provider serves that. */
  model?: string;
}

export interface Parts {
  subAgents: SubAgent[];
  commands: Command[];
  agentNames: string[];
}

/** What the host must be told of in files. Without a project's `directory`, that is the user's own set-up. */
export async function partsFor(dialect: Dialect, directory: string = homedir()): Promise<Parts> {
  const { belay } = new HookHost(dialect, directory, features);
  await belay.dispose();
  const subAgent = ({ name, description, prompt, model }: Agent): SubAgent => ({
    name,
    description,
    prompt,
    model: model?.provider === dialect.provider ? model.id : undefined,
  });
  return {
    subAgents: belay.kit.agents.filter(({ mode }) => mode !== "primary").map(subAgent),
    commands: commandsOf(belay.kit),
    agentNames: belay.kit.agents.map(({ name }) => name),
  };
}
