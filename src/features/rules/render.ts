import { homedir } from "node:os";
import { relative } from "node:path";
import { contains } from "../../core/system/paths.ts";
import { fill } from "../../core/util/text.ts";
import preamble from "./preamble.md";
import type { Rule } from "./rule.ts";

export interface Limits {
  max_rule_characters: number;
  max_total_characters: number;
}

const MAX_POINTERS = 100;

/** A rule's path as short as it can be while the model can still open it. */
const shownPath = ({ path }: Rule, directory: string): string =>
  contains(directory, path) && directory !== homedir() ? relative(directory, path) : path;

export function heading(rule: Rule, directory: string): string {
  const notes = [!rule.fromRepository && "the user's", !rule.always && `for ${rule.globs.join(", ")}`].filter(Boolean);
  return `## ${shownPath(rule, directory)}${notes.length ? ` (${notes.join(", ")})` : ""}`;
}

/** The strongest rules get the room. What does not fit is left for the model to read. */
export function render(rules: Rule[], directory: string, limits: Limits): string | undefined {
  if (!rules.length) return undefined;
  const sections = [fill(preamble)];
  const left: string[] = [];
  let room = limits.max_total_characters;
  for (const rule of rules) {
    const section = `${heading(rule, directory)}\n${cut(rule, directory, Math.min(limits.max_rule_characters, room))}`;
    if (room > 0) sections.push(section);
    else left.push(shownPath(rule, directory));
    room -= section.length;
  }
  if (left.length) {
    const more =
      left.length > MAX_POINTERS ? `\nand ${left.length - MAX_POINTERS} more; \`belay rules FILE\` lists them` : "";
    sections.push(`These apply too, but did not fit. Read them:\n${left.slice(0, MAX_POINTERS).join("\n")}${more}`);
  }
  return sections.join("\n\n");
}

function cut(rule: Rule, directory: string, length: number): string {
  if (rule.body.length <= length) return rule.body;
  const head = rule.body.slice(0, Math.max(length, 0)).replace(/[\ud800-\udbff]$/, "");
  const lastBreak = head.lastIndexOf("\n");
  const kept = lastBreak > length / 2 ? head.slice(0, lastBreak + 1) : head;
  const line = rule.bodyLine + kept.split("\n").length - 1;
  return `${kept.trimEnd()}\n[Cut. Read the rest in ${shownPath(rule, directory)} from line ${line}.]`;
}
