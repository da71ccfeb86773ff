import type { Belay } from "../../core/belay.ts";
import { promptSetting } from "../../core/config/prompt-setting.ts";
import type { Hook } from "../../core/feature.ts";
import { perSession, type Session } from "../../core/session.ts";
import { strays } from "./doctor.ts";
import { agentSettings } from "./settings.ts";

/** What the `agents` settings need of a running host: its own list of agents, and a way to add to their prompts. */
export function overridesHook(belay: Belay): Hook {
  const { agents } = belay.config.read(agentSettings);
  const told = perSession(() => new Set<string>());
  let checked = false;

  /** Belay does not hold the prompts of the host's agents, so an addition goes into the conversation. */
  function addition({ agent = "" }: Session): string | undefined {
    const isHosts = belay.kit.team.hostAgents.some(({ name, prompt }) => name === agent && !prompt);
    return isHosts ? promptSetting(belay, ["agents", agent, "prompt_append"]) : undefined;
  }

  return {
    name: "agent-overrides",
    async route({ session }) {
      if (checked || !Object.keys(agents).length) return;
      for (const problem of strays(belay, await belay.host.agents())) belay.warn(problem, session);
      checked = true;
    },
    prompt({ session }) {
      if (told(session).has(session.agent ?? "")) return;
      told(session).add(session.agent ?? "");
      return { context: addition(session) };
    },
    compaction: ({ session }) => ({ context: addition(session) }),
  };
}
