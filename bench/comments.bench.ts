import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import { test } from "vitest";
import { findComments } from "../src/features/comments/comments.ts";
import { faultOf } from "../src/features/comments/judge.ts";
import { languageOf } from "../src/features/syntax/index.ts";
import { report } from "./report.ts";

const FILES_PER_PACKAGE = 120;
const folders = process.env.COMMENT_CORPUS?.split(delimiter) ?? ["node_modules/zod/src", "node_modules/yaml/dist"];

/** Treats every comment in these folders as new, and lists those that would be pointed out, for labelling. */
test("comments of real packages", async () => {
  let [total, flagged] = [0, 0];
  for (const folder of folders) {
    const all = readdirSync(folder, { recursive: true })
      .map((name) => join(folder, name))
      .filter((file) => languageOf(file) && statSync(file, { throwIfNoEntry: false })?.isFile())
      .sort();
    for (const file of all.filter((_, index) => index % Math.ceil(all.length / FILES_PER_PACKAGE) === 0)) {
      for (const comment of await findComments(readFileSync(file, "utf8"), languageOf(file))) {
        const fault = faultOf(comment);
        total++;
        if (!fault) continue;
        console.log(`${++flagged} ${basename(file)} ${fault.split(" ")[0]}: ${comment.text} | ${comment.code.trim()}`);
      }
    }
  }
  report(`pointed out, of ${total} comments`, flagged, { unit: "comments" });
});
