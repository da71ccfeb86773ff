import { type Command, defineFeature } from "../../core/feature.ts";
import { playbook } from "./built-in.ts";
import { createTool } from "./create.ts";
import { Crew } from "./crew.ts";
import { teamHook } from "./hooks.ts";
import { teamKeywords } from "./keywords.ts";
import { Post } from "./mail.ts";
import { teamSettings } from "./settings.ts";
import { taskTools } from "./task-tools.ts";
import { teamTools } from "./tools.ts";

const commands = (hasTeams: boolean): Command[] => [
  {
    name: "hyperplan",
    description: "Have five critics attack a plan, then distil it [request]",
    run: async (_session, args) => ({
      prompt: `${playbook("hyperplan", hasTeams)}\n\nRequest: ${args.trim() || "the one under discussion. If there is none, ask."}`,
    }),
  },
  {
    name: "security-research",
    description: "Audit this repository with three reviewers and two reproducers [scope]",
    run: async (_session, args) => ({
      prompt: `${playbook("security-research", hasTeams)}\n\nScope: ${args.trim() || "the whole repository"}`,
    }),
  },
];

export { teamSettings } from "./settings.ts";
export const teams = defineFeature({
  name: "teams",
  inWorker: false,
  config: teamSettings,
  needsTrust: ["team_mode.base_dir"],
  setup(belay, { team_mode }) {
    if (!belay.host.can.children) return {};
    if (!team_mode.enabled) return { commands: commands(false), hooks: [teamKeywords(belay, false)] };
    const crew = new Crew(belay, team_mode);
    const post = new Post(belay, crew);
    return {
      commands: commands(true),
      hooks: [teamKeywords(belay, true), teamHook(belay, crew)],
      tools: [createTool(belay, crew), ...teamTools(belay, crew, post), ...taskTools(crew, post)],
      dispose: () => crew.dispose(),
    };
  },
});
