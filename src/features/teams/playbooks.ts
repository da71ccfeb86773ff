import type { Belay } from "../../core/belay.ts";
import type { Command, Hook } from "../../core/feature.ts";
import { fill } from "../../core/util/text.ts";
import { hasKeyword } from "../keywords/index.ts";
import { BUILT_IN } from "./built-in.ts";
import hyperplan from "./prompts/hyperplan.md";
import securityResearch from "./prompts/security-research.md";
import teamKeyword from "./prompts/team-keyword.md";
import withTasks from "./prompts/with-tasks.md";
import withTeam from "./prompts/with-team.md";

const PLAYBOOKS = { hyperplan, "security-research": securityResearch };

/** What the lead is told to do. Without Team Mode, the same five work as plain tasks. */
function playbook(name: keyof typeof BUILT_IN, hasTeams: boolean): string {
  const members = BUILT_IN[name].members.map((member) => JSON.stringify(member)).join("\n");
  return `${fill(PLAYBOOKS[name])}\n\n${fill(hasTeams ? withTeam : withTasks, { name, members })}`;
}

export const playbookCommands = (hasTeams: boolean): Command[] => [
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

export const teamKeywords = (belay: Belay, hasTeams: boolean): Hook => ({
  name: "keyword-detector",
  async prompt({ session, text }) {
    if (session.parent) return;
    if (hasKeyword(belay, "hyperplan", text) && (await belay.canEdit(session)))
      return { context: playbook("hyperplan", hasTeams) };
    if (!hasKeyword(belay, "team", text)) return;
    if (hasTeams) return { context: fill(teamKeyword) };
    return void belay.warn("Team Mode is off. Set team_mode.enabled to use it.", session);
  },
});
