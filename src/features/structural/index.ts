import * as z from "zod";
import { defineFeature } from "../../core/feature.ts";
import { readText } from "../../core/system/files.ts";
import { count } from "../../core/text.ts";
import { defineTool } from "../../core/tools/tool.ts";
import { type Hit, listHits, readable } from "../lsp/index.ts";
import patternHelp from "./pattern.md";
import { replace } from "./replace.ts";
import { MAX_MATCHES, search, searchArguments } from "./search.ts";

const SUMMARY = "by syntax {pattern, lang, rewrite}";
const SHOWN_LINES = 300;
/** Of a match that is longer than this, the start is enough. */
const LINES_PER_MATCH = 5;

const lineCount = (file: string): number => (readText(file) ?? "").trimEnd().split("\n").length;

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
        async execute({ context: around, ...args }, context) {
          const found = await search(belay, context, args);
          // Even whether a pattern matches tells what a file holds.
          const allowed = await readable(
            belay,
            context,
            found.map(({ file }) => file),
          );
          const matches = found.filter(({ file }) => allowed.has(file));
          if (!matches.length) return "No matches.";
          const lines = new Map<string, Hit>();
          const lengths = new Map(
            [...allowed].map((file) => [file, around ? lineCount(file) : Number.POSITIVE_INFINITY]),
          );
          for (const { file, line, endLine } of matches) {
            const last = Math.min(Math.min(endLine, line + LINES_PER_MATCH - 1) + around, lengths.get(file) ?? 0);
            for (let at = Math.max(line - around, 1); at <= last; at++) lines.set(`${file} ${at}`, { file, line: at });
          }
          const amount = found.length > MAX_MATCHES ? `Over ${MAX_MATCHES} places` : count(matches.length, "place");
          return `${amount}.\n${await listHits(belay, context, [...lines.values()], SHOWN_LINES)}`;
        },
      }),
      defineTool({
        name: "ast_grep_replace",
        summary: SUMMARY,
        description: `Rewrites code by its syntax, in all files or none. Changes are written only after a call has previewed them, whatever dryRun says. ${patternHelp}`,
        input: z.object({
          ...searchArguments,
          rewrite: z.string().describe("The new code, which may use the pattern's variables"),
          dryRun: z.boolean().default(true),
        }),
        execute: (args, context) => replace(belay, context, args),
      }),
    ],
  }),
});
