import * as z from "zod";
import { nameList, section } from "../../core/config/schema.ts";
import { defineFeature } from "../../core/feature.ts";
import type { Project } from "../../core/project.ts";
import { fill } from "../../core/text.ts";
import { Goals } from "../goal/index.ts";
import { saysKeyword } from "./prose.ts";
import ultrawork from "./ultrawork.md";

const keywordSettings = {
  keyword_detector: section({ disabled_keywords: nameList("Keywords to ignore, such as ultrawork.") }),
  default_mode: section({ ultrawork: z.boolean().default(false).describe("Treat every prompt as ultrawork.") }),
};

export function asksForUltrawork(project: Project, text: string): boolean {
  const { keyword_detector, default_mode } = project.config.read(keywordSettings);
  if (keyword_detector.disabled_keywords.includes("ultrawork")) return false;
  return default_mode.ultrawork || saysKeyword(text, "ultrawork|ulw");
}

export const keywords = defineFeature({
  name: "keywords",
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
