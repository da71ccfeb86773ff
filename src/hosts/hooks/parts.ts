import { homedir } from "node:os";
import type { Agent, Command } from "../../core/feature.ts";
import { features } from "../../features/index.ts";
import type { Dialect } from "./dialect.ts";
import { HookHost } from "./host.ts";

export interface Parts {
  agents: Agent[];
  commands: Command[];
}

/** What the host must be told of in files. Without a project's `directory`, that is the user's own set-up. */
export async function partsFor(dialect: Dialect, directory: string = homedir()): Promise<Parts> {
  const { belay } = new HookHost(dialect, directory, features);
  await belay.dispose();
  return belay;
}

export const subAgents = ({ agents }: Parts): Agent[] => agents.filter(({ mode }) => mode !== "primary");
