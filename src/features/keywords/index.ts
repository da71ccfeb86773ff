import * as z from "zod";
import { nameList, section } from "../../core/config/schema.ts";
import { defineFeature } from "../../core/feature.ts";
import type { Project } from "../../core/project.ts";
import { fill } from "../../core/text.ts";
import { Goals, PAUSED_NOTICE } from "../goal/index.ts";
import { asksFor, type Keyword } from "./phrases.ts";
import ultrawork from "./ultrawork.md";

const keywordSettings = {
  keyword_detector: section({ disabled_keywords: nameList("Keywords to ignore: ultrawork, team or hyperplan.") }),
  default_mode: section({ ultrawork: z.boolean().default(false).describe("Treat every prompt as ultrawork.") }),
};

export const hasKeyword = (project: Project, keyword: Keyword, text: string): boolean =>
  !project.config.read(keywordSettings).keyword_detector.disabled_keywords.includes(keyword) && asksFor(keyword, text);

export function asksForUltrawork(project: Project, text: string): boolean {
  const { keyword_detector, default_mode } = project.config.read(keywordSettings);
  if (keyword_detector.disabled_keywords.includes("ultrawork")) return false;
  return default_mode.ultrawork || asksFor("ultrawork", text);
}

export const keywords = defineFeature({
  name: "keywords",
  inWorker: false,
  config: keywordSettings,
  setup: (belay) => ({
    hooks: [
      {
        name: "keyword-detector",
        async prompt({ session, text }) {
          if (session.parent || !asksForUltrawork(belay, text) || !(await belay.canEdit(session))) return;
          const implicit = !asksFor("ultrawork", text);
          const goals = new Goals(belay);
          const goal = goals.get(session.id);
          // A new goal would drop the checks that the user gave this one.
          if (goal?.status === "paused" && goals.hasOwnChecks(goal))
            return implicit ? undefined : belay.notify(session, PAUSED_NOTICE);
          if (goal?.status !== "active") goals.start(session.id, text, [], implicit);
          return { context: fill(ultrawork) };
        },
      },
    ],
  }),
});
