import { writeFile } from "node:fs/promises";
import { type Command, Option } from "commander";
import { loadReports, Runs } from "../features/watch/index.ts";
import { openProject } from "./open-project.ts";
import { examples, inProject } from "./options.ts";
import { paint } from "./paint.ts";
import { runNamed } from "./status.ts";

interface Options {
  directory: string;
  sessionId?: string;
  json?: boolean;
  markdown?: boolean;
  html?: boolean;
  output?: string;
}

export default function define(command: Command): void {
  inProject(command)
    .option("--session-id <id>", "this session; by default the project's latest")
    .addOption(new Option("--json", "as one JSON object").conflicts(["markdown", "html"]))
    .addOption(new Option("--markdown", "as Markdown for a pull request").conflicts("html"))
    .option("--html", "as one web page, with a timeline of the agents")
    .option("-o, --output <file>", "write it to a file")
    .action(report);
  examples(command, "report --html -o report.html", "report --markdown | gh pr comment -F -");
}

async function report({ directory, sessionId, output, ...form }: Options): Promise<void> {
  const project = openProject(directory);
  const run = sessionId ? runNamed(project, sessionId) : new Runs(project).latest();
  if (!run) throw new Error("There is nothing to report: Belay has not run in this project yet.");
  const { readReport, asHtml, asLines, asMarkdown } = await loadReports();
  const found = readReport(project, run.sessionId);
  function written(): string {
    if (form.json) return JSON.stringify(found);
    if (form.markdown) return asMarkdown(found);
    return form.html ? asHtml(found) : paint(asLines(found), { colour: !output });
  }
  if (output) await writeFile(output, `${written()}\n`);
  else console.log(written());
}
