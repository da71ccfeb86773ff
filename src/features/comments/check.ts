import type { FileChange } from "../../core/events.ts";
import { languageOf } from "../syntax/index.ts";
import { type Comment, findComments } from "./comments.ts";
import { type Fault, faultOf } from "./judge.ts";

/** Larger files are generated, and would hold up the edit. */
const MAX_CHARACTERS = 1_000_000;
const MAY_HOLD_COMMENT = /\/[/*]|#|--/;

type Finding = Comment & { path: string; fault: Fault };

/** The needless comments that a tool call's changes add. */
export async function needlessComments(changes: FileChange[]): Promise<Finding[]> {
  // Taken over all files, so that a comment which a patch moves to another is not new.
  const old = new Set(changes.flatMap(({ before = "" }) => before.split("\n").map((line) => line.trim())));
  const findings: Finding[] = [];
  for (const change of changes) findings.push(...(await checkFile(change, old)));
  return findings;
}

async function checkFile({ path, after = "" }: FileChange, old: Set<string>): Promise<Finding[]> {
  const language = languageOf(path);
  if (!language || after.length > MAX_CHARACTERS) return [];
  const isNew = (line: string): boolean => !old.has(line.trim());
  if (!after.split("\n").some((line) => MAY_HOLD_COMMENT.test(line) && isNew(line))) return [];
  const oldText = [...old].filter((line) => MAY_HOLD_COMMENT.test(line)).join("\n");
  return (await findComments(after, language)).flatMap((comment) => {
    const fault = faultOf(comment);
    // A comment is old even if the code before it on its line has changed.
    const isAdded = (line: string): boolean => isNew(line) && !`${oldText}\n`.includes(`${line.trim()}\n`);
    return fault && comment.source.split("\n").some(isAdded) ? { ...comment, path, fault } : [];
  });
}
