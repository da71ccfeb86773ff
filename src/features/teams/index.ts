import type { Belay } from "../../core/belay.ts";
import { type Command, defineFeature } from "../../core/feature.ts";
import { fill } from "../../core/text.ts";
import { playbook } from "./built-in.ts";
import { createTool } from "./create.ts";
import { Crew } from "./crew.ts";
import { teamHook } from "./hooks.ts";
import { Post } from "./mail.ts";
import teamKeyword from "./prompts/team-keyword.md";
import { teamSettings } from "./settings.ts";
import { taskTools } from "./task-tools.ts";
import { teamTools } from "./tools.ts";

const hasTeams = (belay: Belay): boolean =>
  belay.host.can.children && belay.config.read(teamSettings).team_mode.enabled;

export const hyperplanPrompt = (belay: Belay): string => playbook("hyperplan", hasTeams(belay));

/** What to tell a lead whose user asks for a team, if it can start one. */
export const teamPrompt = (belay: Belay): string | undefined => (hasTeams(belay) ? fill(teamKeyword) : undefined);

const commands = (belay: Belay): Command[] => [
  {
    name: "hyperplan",
    description: "Have five critics attack a plan, then distil it [request]",
    run: async (_session, args) => ({
      prompt: `${hyperplanPrompt(belay)}\n\nRequest: ${args.trim() || "the one under discussion. If there is none, ask."}`,
    }),
  },
  {
    name: "security-research",
    description: "Audit this repository with three reviewers and two reproducers [scope]",
    run: async (_session, args) => ({
      prompt: `${playbook("security-research", hasTeams(belay))}\n\nScope: ${args.trim() || "the whole repository"}`,
    }),
  },
];

export const teams = defineFeature({
  name: "teams",
  config: teamSettings,
  needsTrust: ["team_mode.base_dir"],
  setup(belay, { team_mode }) {
    if (!belay.host.can.children) return {};
    if (!team_mode.enabled) return { commands: commands(belay) };
    const crew = new Crew(belay, team_mode);
    const post = new Post(belay, crew);
    return {
      commands: commands(belay),
      hooks: [teamHook(belay, crew)],
      tools: [createTool(belay, crew), ...teamTools(belay, crew, post), ...taskTools(crew, post)],
      dispose: () => crew.dispose(),
    };
  },
});
