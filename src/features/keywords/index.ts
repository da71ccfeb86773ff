import * as z from "zod";
import { nameList, section } from "../../core/config/schema.ts";
import { defineFeature } from "../../core/feature.ts";
import type { Project } from "../../core/project.ts";
import { fill } from "../../core/text.ts";
import { Goals } from "../goal/index.ts";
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
          if (session.parent || !asksForUltrawork(belay, text)) return;
          if (!(await belay.canEdit(session))) return;
          const goals = new Goals(belay);
          if (!goals.running(session.id)) goals.start(session.id, text);
          return { context: fill(ultrawork) };
        },
      },
    ],
  }),
});
