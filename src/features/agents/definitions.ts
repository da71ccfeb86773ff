import type { Belay } from "../../core/belay.ts";
import { fileNamed } from "../../core/config/prompt-setting.ts";
import type { Agent } from "../../core/feature.ts";
import { PromptFiles } from "../../core/prompts/prompt-files.ts";
import { messageOf } from "../../core/util/text.ts";
import { agentFrom } from "../claude-code/index.ts";

/** The agents of the files that `agent_definitions` lists, from the strongest config first. */
export function definedAgents(belay: Belay): Agent[] {
  const files = new PromptFiles<Agent>(belay.root, (problem) => belay.warn(problem));
  return belay.config.layers.toReversed().flatMap(({ source, settings }) =>
    ((settings.agent_definitions ?? []) as string[]).flatMap((name) => {
      try {
        const path = fileNamed(name, source, belay.directory);
        return files.read({ path, fromRepository: Boolean(source.project) }, (file) => agentFrom(belay, file)) ?? [];
      } catch (error) {
        belay.warn(`${source.file}: an entry of agent_definitions is ignored: ${messageOf(error)}.`);
        return [];
      }
    }),
  );
}
