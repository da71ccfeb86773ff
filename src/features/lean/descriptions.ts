import { fill } from "../../core/util/text.ts";
import bash from "./tools/bash.md";
import edit from "./tools/edit.md";
import editTolerant from "./tools/edit-tolerant.md";
import execute from "./tools/execute.md";
import glob from "./tools/glob.md";
import grep from "./tools/grep.md";
import question from "./tools/question.md";
import read from "./tools/read.md";
import readPaged from "./tools/read-paged.md";
import todowrite from "./tools/todowrite.md";
import webfetch from "./tools/webfetch.md";
import write from "./tools/write.md";

/**
 * Each known description from its first words to its last, with the facts that vary as named groups. So a tool that
 * the user replaced, another shell's advice and text added at either end are all left as they are.
 */
const REWORDINGS: [tool: string, original: RegExp, shorter: string][] = [
  [
    "bash",
    /Executes a given bash command.*?Be aware: (?<platform>[^\n]+).*?Use `(?<temp>[^`]+)` for temporary.*?after (?<timeout>\d+)ms.*?exceeds (?<lines>\d+) lines or (?<bytes>\d+) bytes.*?return the PR URL when done\.\s*/s,
    bash,
  ],
  ["edit", /Performs exact string replacements.*?rename a variable for instance\.\s*/s, edit],
  ["edit", /Edit the contents of a file by finding.*?such as renaming a variable\./s, editTolerant],
  ["execute", /Run JavaScript in a confined Code Mode.*?`Promise\.allSettled`\./s, execute],
  ["glob", /- Fast file pattern matching.*?potentially useful\.\s*/s, glob],
  ["grep", /- Fast content search.*?use the Task tool instead\s*/s, grep],
  ["question", /Use this tool when you need to ask the user.*?at the end of the label\s*/s, question],
  [
    "read",
    /Read a file or directory from the local.*?up to (?<lines>\d+) lines.*?longer than (?<width>\d+) characters.*?as file attachments\.\s*/s,
    read,
  ],
  ["read", /Read the contents of a file or directory\..*?specific content in large files\./s, readPaged],
  ["todowrite", /Create and maintain a structured task list.*?When in doubt, use it\.\s*/s, todowrite],
  ["webfetch", /- Fetches content from a specified URL.*?if the content is very large\s*/s, webfetch],
  ["write", /Writes a file to the local filesystem\.\s+Usage:.*?emojis to files unless asked\.\s*/s, write],
];

export function shorterDescription(name: string, description: string): string {
  for (const [tool, original, shorter] of REWORDINGS) {
    const found = tool === name && original.exec(description);
    if (!found) continue;
    const rest = description.slice(found.index + found[0].length);
    return `${description.slice(0, found.index)}${fill(shorter, found.groups)}${rest && `\n${rest}`}`;
  }
  return description;
}
