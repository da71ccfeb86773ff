import type { Belay } from "../../core/belay.ts";
import type { Hook } from "../../core/feature.ts";
import { fill } from "../../core/text.ts";
import { hasKeyword } from "../keywords/index.ts";
import { playbook } from "./built-in.ts";
import teamKeyword from "./prompts/team-keyword.md";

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
