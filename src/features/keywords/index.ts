import * as z from "zod";
import type { Belay } from "../../core/belay.ts";
import { nameList, section } from "../../core/config/schema.ts";
import { defineFeature } from "../../core/feature.ts";
import type { Project } from "../../core/project.ts";
import type { Session } from "../../core/session.ts";
import { fill } from "../../core/text.ts";
import { Goals } from "../goal/index.ts";
import { hyperplanPrompt, teamPrompt } from "../teams/index.ts";
import { asksFor, type Keyword } from "./phrases.ts";
import ultrawork from "./ultrawork.md";

const keywordSettings = {
  keyword_detector: section({ disabled_keywords: nameList("Keywords to ignore: ultrawork, team or hyperplan.") }),
  default_mode: section({ ultrawork: z.boolean().default(false).describe("Treat every prompt as ultrawork.") }),
};

export function asksForUltrawork(project: Project, text: string): boolean {
  const { keyword_detector, default_mode } = project.config.read(keywordSettings);
  if (keyword_detector.disabled_keywords.includes("ultrawork")) return false;
  return default_mode.ultrawork || asksFor("ultrawork", text);
}

async function instructionsFor(belay: Belay, session: Session, text: string): Promise<(string | undefined)[]> {
  const { disabled_keywords } = belay.config.read(keywordSettings).keyword_detector;
  const says = (keyword: Keyword): boolean =>
    belay.host.can.children && !disabled_keywords.includes(keyword) && asksFor(keyword, text);
  const instructions: (string | undefined)[] = [];
  if (says("hyperplan") && (await belay.canEdit(session))) instructions.push(hyperplanPrompt(belay));
  else if (says("team")) {
    instructions.push(teamPrompt(belay));
    if (!instructions[0]) belay.warn("Team Mode is off. Set team_mode.enabled to use it.", session);
  }
  if (asksForUltrawork(belay, text) && (await belay.canEdit(session))) {
    const goals = new Goals(belay);
    if (!goals.running(session.id)) goals.start(session.id, text);
    instructions.push(fill(ultrawork));
  }
  return instructions;
}

export const keywords = defineFeature({
  name: "keywords",
  config: keywordSettings,
  setup: (belay) => ({
    hooks: [
      {
        name: "keyword-detector",
        async prompt({ session, text }) {
          if (session.parent) return;
          return { context: (await instructionsFor(belay, session, text)).filter(Boolean).join("\n\n") };
        },
      },
    ],
  }),
});
