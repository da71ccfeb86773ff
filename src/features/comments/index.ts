import * as z from "zod";
import type { Belay } from "../../core/belay.ts";
import { section } from "../../core/config/schema.ts";
import { defineFeature, type Hook } from "../../core/feature.ts";
import { perSession } from "../../core/session.ts";
import { clip, fill } from "../../core/util/text.ts";
import notice from "./notice.md";

const MAX_LISTED = 8;

function commentChecker(belay: Belay, template: string): Hook {
  const prompt = template.includes("{{comments}}") ? template : `${template}\n{{comments}}`;
  const reported = perSession(() => new Set<string>());
  return {
    name: "comment-checker",
    async afterTool({ session, changes }) {
      if (!changes.length) return;
      const { needlessComments } = await import("./check.ts");
      const rows: string[] = [];
      for (const { path, line, text, fault } of await needlessComments(changes)) {
        const key = `${path} ${text}`;
        if (reported(session).has(key)) continue;
        reported(session).add(key);
        const row = `${belay.nameFor(session, path)}:${line} "${clip(text, 60)}" ${fault}`;
        // Lost code matters most, so it is never among the rows left out.
        if (fault === "stands in for omitted code") rows.unshift(row);
        else rows.push(row);
      }
      const more = rows.length > MAX_LISTED ? [`and ${rows.length - MAX_LISTED} more`] : [];
      const list = [...rows.slice(0, MAX_LISTED), ...more].join("\n");
      return { context: list && fill(prompt, { comments: list }) };
    },
  };
}

export const comments = defineFeature({
  name: "comments",
  config: {
    comment_checker: section({
      custom_prompt: z.string().optional().describe("Replaces the notice. `{{comments}}` stands for the list."),
    }),
  },
  setup: (belay, { comment_checker }) => ({ hooks: [commentChecker(belay, comment_checker.custom_prompt || notice)] }),
});
