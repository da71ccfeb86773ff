import { relative } from "node:path";
import * as z from "zod";
import { section } from "../../core/config/schema.ts";
import type { FileChange } from "../../core/events.ts";
import { defineFeature } from "../../core/feature.ts";
import { perSession } from "../../core/session.ts";
import { clip, fill } from "../../core/text.ts";
import { languageOf } from "../syntax/index.ts";
import { findComments } from "./comments.ts";
import { type Fault, faultOf } from "./judge.ts";
import notice from "./notice.md";

/** Larger files are generated, and would hold up the edit. */
const MAX_CHARACTERS = 1_000_000;
const MAX_LISTED = 8;
const MAY_HOLD_COMMENT = /\/[/*]|#|--/;

interface Finding {
  line: number;
  text: string;
  fault: Fault;
}

/** The needless comments that a change adds. `old` holds the trimmed lines that were there before it. */
async function checkComments({ path, after = "" }: FileChange, old: Set<string>): Promise<Finding[]> {
  const language = languageOf(path);
  if (!language || after.length > MAX_CHARACTERS) return [];
  const isNew = (line: string): boolean => !old.has(line.trim());
  if (!after.split("\n").some((line) => MAY_HOLD_COMMENT.test(line) && isNew(line))) return [];
  const oldText = [...old].filter((line) => MAY_HOLD_COMMENT.test(line)).join("\n");
  return (await findComments(after, language)).flatMap((comment) => {
    const fault = faultOf(comment);
    // A comment is old even if the code before it on its line has changed.
    const isAdded = (line: string): boolean => isNew(line) && !`${oldText}\n`.includes(`${line.trim()}\n`);
    return fault && comment.source.split("\n").some(isAdded) ? { line: comment.line, text: comment.text, fault } : [];
  });
}

export const comments = defineFeature({
  name: "comments",
  config: {
    comment_checker: section({
      custom_prompt: z.string().optional().describe("Replaces the notice. `{{comments}}` stands for the list."),
    }),
  },
  setup(belay, { comment_checker }) {
    const template = comment_checker.custom_prompt || notice;
    const prompt = template.includes("{{comments}}") ? template : `${template}\n{{comments}}`;
    const reported = perSession(() => new Set<string>());
    return {
      hooks: [
        {
          name: "comment-checker",
          async afterTool({ session, changes }) {
            // Taken over all files, so that a comment which a patch moves to another is not new.
            const old = new Set(changes.flatMap(({ before = "" }) => before.split("\n").map((line) => line.trim())));
            const rows: string[] = [];
            for (const change of changes) {
              for (const { line, text, fault } of await checkComments(change, old)) {
                const key = `${change.path} ${text}`;
                if (reported(session).has(key)) continue;
                reported(session).add(key);
                const row = `${relative(belay.directory, change.path)}:${line} "${clip(text, 60)}" ${fault}`;
                // Lost code matters most, so it is never among the rows left out.
                if (fault === "stands in for omitted code") rows.unshift(row);
                else rows.push(row);
              }
            }
            const more = rows.length > MAX_LISTED ? [`and ${rows.length - MAX_LISTED} more`] : [];
            const list = [...rows.slice(0, MAX_LISTED), ...more].join("\n");
            return { context: list && fill(prompt, { comments: list }) };
          },
        },
      ],
    };
  },
});
