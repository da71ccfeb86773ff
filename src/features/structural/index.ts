import * as z from "zod";
import { defineFeature } from "../../core/feature.ts";
import { defineTool } from "../../core/tools/tool.ts";
import { withAccess } from "../edit/index.ts";
import patternHelp from "./pattern.md";
import { replace } from "./replace.ts";
import { searchArguments, showMatches } from "./search.ts";

const SUMMARY = "by syntax {pattern, lang, paths, rewrite}";

export const structural = defineFeature({
  name: "structural",
  setup: (belay) => ({
    tools: [
      defineTool({
        name: "ast_grep_search",
        summary: SUMMARY,
        description: `Finds code by its syntax. ${patternHelp}`,
        input: z.object({
          ...searchArguments,
          context: z.int().min(0).max(20).default(0).describe("Lines around each match"),
        }),
        execute: withAccess(belay, showMatches),
      }),
      defineTool({
        name: "ast_grep_replace",
        summary: SUMMARY,
        description: `Rewrites code by its syntax, in all files or none. The first call only previews. Repeat it with dryRun false to write. ${patternHelp}`,
        input: z.object({
          ...searchArguments,
          rewrite: z.string().describe("The new code, which may use the pattern's variables"),
          dryRun: z.boolean().default(true),
        }),
        execute: withAccess(belay, replace),
      }),
    ],
  }),
});
