import commandBody from "../hooks/command.md";
import type { Parts } from "../hooks/parts.ts";
import { ABOUT, DAY_SECONDS, type Files, hooksFile, markdown, SHARED_EVENTS, serverCommand } from "../hooks/plugin.ts";
import { SHARED_OUT, SHARES } from "./shares.ts";

const EVENTS = {
  ...SHARED_EVENTS,
  PostToolUseFailure: [...SHARED_EVENTS.PreToolUse, "error"],
  Stop: [...SHARED_EVENTS.Stop, "background_tasks"],
  StopFailure: [...SHARED_EVENTS.Stop, "error"],
};

function handlers(event: string, input: object): object[] {
  const server = "plugin:belay:belay";
  if (!SHARED_OUT.includes(event)) return [{ server }];
  return Array.from({ length: SHARES }, (_, share) => ({ server, input: { ...input, share } }));
}

const fileName = (name: string): string => `${encodeURIComponent(name)}.md`;

export function pluginFiles(parts: Parts): Files {
  const agents = parts.subAgents.map(({ name, description, prompt, model }) => [
    `./claude/agents/${fileName(name)}`,
    markdown({ name, description, model }, prompt),
  ]);
  const commands = parts.commands.map(({ name, description }) => [
    `./claude/commands/${fileName(name)}`,
    markdown({ description, "disable-model-invocation": true }, commandBody),
  ]);
  return {
    ".claude-plugin/plugin.json": {
      ...ABOUT,
      hooks: "./claude/hooks.json",
      mcpServers: { belay: { ...serverCommand("claude"), timeout: DAY_SECONDS * 1000 } },
      agents: agents.map(([path]) => path),
      commands: commands.map(([path]) => path),
    },
    "claude/hooks.json": hooksFile(EVENTS, ["agent_id", "agent_type"], handlers),
    ...Object.fromEntries([...agents, ...commands]),
  };
}
