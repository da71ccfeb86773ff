import { defineFeature } from "../../core/feature.ts";
import { createTool } from "./create.ts";
import { Crew } from "./crew.ts";
import { teamHook } from "./hooks.ts";
import { playbookCommands, teamKeywords } from "./playbooks.ts";
import { teamSettings } from "./settings.ts";
import { taskTools } from "./task-tools.ts";
import { teamTools } from "./tools.ts";

export { teamSettings } from "./settings.ts";
export const teams = defineFeature({
  name: "teams",
  inWorker: false,
  config: teamSettings,
  needsTrust: ["team_mode.base_dir"],
  setup(belay, { team_mode }) {
    if (!belay.host.can.children) return {};
    if (!team_mode.enabled) return { commands: playbookCommands(false), hooks: [teamKeywords(belay, false)] };
    const crew = new Crew(belay, team_mode);
    return {
      commands: playbookCommands(true),
      hooks: [teamKeywords(belay, true), teamHook(belay, crew)],
      tools: [createTool(belay, crew), ...teamTools(belay, crew), ...taskTools(crew)],
      dispose: () => crew.dispose(),
    };
  },
});
