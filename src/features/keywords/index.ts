import * as z from "zod";
import type { Belay } from "../../core/belay.ts";
import { nameList, section } from "../../core/config/schema.ts";
import { defineFeature, type Hook } from "../../core/feature.ts";
import type { Project } from "../../core/project.ts";
import { fill } from "../../core/util/text.ts";
import { Goals, PAUSED_NOTICE } from "../goal/index.ts";
import { asksFor, type Keyword } from "./phrases.ts";
import ultrawork from "./ultrawork.md";

const keywordSettings = {
  keyword_detector: section({ disabled_keywords: nameList("Keywords to ignore: ultrawork, team or hyperplan.") }),
  default_mode: section({ ultrawork: z.boolean().default(false).describe("Treat every prompt as ultrawork.") }),
};

const isOn = (project: Project, keyword: Keyword): boolean =>
  !project.config.read(keywordSettings).keyword_detector.disabled_keywords.includes(keyword);

export const hasKeyword = (project: Project, keyword: Keyword, text: string): boolean =>
  isOn(project, keyword) && asksFor(keyword, text);

export const asksForUltrawork = (project: Project, text: string): boolean =>
  isOn(project, "ultrawork") &&
  (project.config.read(keywordSettings).default_mode.ultrawork || asksFor("ultrawork", text));

const detector = (belay: Belay): Hook => ({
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
});

export const keywords = defineFeature({
  name: "keywords",
  inWorker: false,
  config: keywordSettings,
  setup: (belay) => ({ hooks: [detector(belay)] }),
});
