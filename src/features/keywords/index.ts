import * as z from "zod";
import { nameList, section } from "../../core/config/schema.ts";
import { defineFeature } from "../../core/feature.ts";
import { fill } from "../../core/text.ts";
import { Goals } from "../goal/index.ts";
import { saysKeyword } from "./prose.ts";
import ultrawork from "./ultrawork.md";

export const keywords = defineFeature({
  name: "keywords",
  config: {
    keyword_detector: section({ disabled_keywords: nameList("Keywords to ignore, such as ultrawork.") }),
    default_mode: section({ ultrawork: z.boolean().default(false).describe("Treat every prompt as ultrawork.") }),
  },
  setup: (belay, { keyword_detector, default_mode }) => ({
    hooks: [
      {
        name: "keyword-detector",
        async prompt({ session, text }) {
          if (session.parent || keyword_detector.disabled_keywords.includes("ultrawork")) return;
          if (!default_mode.ultrawork && !saysKeyword(text, "ultrawork|ulw")) return;
          if (!(await belay.canEdit(session))) return;
          const goals = new Goals(belay);
          if (!goals.running(session.id)) goals.start(session.id, text);
          return { context: fill(ultrawork) };
        },
      },
    ],
  }),
});
