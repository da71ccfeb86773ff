import { statSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { Command } from "commander";
import type { Project } from "../core/project.ts";
import { contains } from "../core/system/paths.ts";
import { printable } from "../core/util/text.ts";
import { Rulebook, switchedOffBy, type Verdict } from "../features/rules/index.ts";
import { openProject } from "./open-project.ts";
import { examples, exitingWith, inProject } from "./options.ts";

export default function define(command: Command): void {
  inProject(command)
    .argument("[file]", "without one, the project as a whole")
    .option("--json", "print one JSON object")
    .action(exitingWith(rules));
  examples(command, "rules src/index.ts");
}

async function rules(file: string | undefined, options: { directory: string; json?: boolean }): Promise<number> {
  const project = openProject(options.directory);
  const problems: string[] = [];
  const path = file && resolve(project.directory, file);
  const isFolder = path && statSync(path, { throwIfNoEntry: false })?.isDirectory();
  const verdicts = new Rulebook(project, (problem) => problems.push(problem)).judge(isFolder ? join(path, "*") : path);
  const shown = (rule: string): string => (contains(project.root, rule) ? relative(project.directory, rule) : rule);

  const firstOfContent = new Map<string, string>();
  const rows = verdicts.map((verdict) => {
    const { key, path, globs, body } = verdict.rule;
    const original = firstOfContent.get(key);
    const row =
      verdict.applies && original
        ? { applies: false, why: `the same text as ${original}` }
        : explain(project, verdict, Boolean(file));
    if (row.applies) firstOfContent.set(key, shown(path));
    return { file: shown(path), ...row, globs, characters: body.length };
  });

  for (const problem of problems) console.error(printable(problem));
  const list = (title: string, applies: boolean): string[] => {
    const lines = rows.filter((row) => row.applies === applies).map((row) => `  ${row.file}: ${row.why}`);
    return lines.length ? [title, ...lines] : [];
  };
  const text = [...list("Applies, strongest first:", true), ...list("Does not apply:", false)].join("\n");
  console.log(options.json ? JSON.stringify({ rules: rows, problems }) : printable(text || "No rules were found."));
  return problems.length ? 1 : 0;
}

function explain(
  project: Project,
  { rule, applies, glob }: Verdict,
  hasFile: boolean,
): { applies: boolean; why: string } {
  const hook = switchedOffBy(project, rule);
  if (hook) return { applies: false, why: `disabled_hooks has ${hook}` };
  if (rule.always)
    return { applies, why: `always applies ${rule.fromRepository ? "beneath its folder" : "for this user"}` };
  if (glob) return { applies, why: `${applies ? "matches" : "excluded by"} ${glob}` };
  if (!rule.globs.length) return { applies, why: "it has no globs, and alwaysApply is not true" };
  return { applies, why: `${hasFile ? "does not match" : "waits for a file that matches"} ${rule.globs.join(", ")}` };
}
