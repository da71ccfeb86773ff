import { type Command, Option } from "commander";
import type { HostAgent } from "../core/host.ts";
import { type ModelRef, modelName } from "../core/session.ts";
import { printable } from "../core/util/text.ts";
import { CATEGORY_AGENT, categoryNames, type Question, resolve, sameModel, Wishes } from "../features/models/index.ts";
import { workerFor } from "../features/workers/index.ts";
import { UsageError } from "../hosts/driver.ts";
import { driverNamed } from "../hosts/index.ts";
import { openProject } from "./open-project.ts";
import { examples, exitingWith, inProject } from "./options.ts";
import { modelNamed } from "./run/drive.ts";

interface Options {
  directory: string;
  host: string;
  attach?: string;
  model?: string;
  profile?: string;
  use?: string;
  json?: boolean;
}

interface Row {
  name: string;
  model: string | null;
  why: string;
  fallbacks: string[];
  /** The built-in requirement that is not met. */
  unmet?: string;
  problems: string[];
}

export default function define(command: Command): void {
  inProject(command)
    .option("--host <name>", "the coding agent to ask", "opencode")
    .option("--attach <url>", "ask a running server that has Belay installed")
    .option("-m, --model <provider/id>", "as if you had picked this model")
    .option("--profile <name>", "as if this profile were in use")
    .addOption(new Option("--use <name>", "switch the project to this profile, or to none").conflicts("profile"))
    .option("--json", "print one JSON object")
    .action(exitingWith(models));
  examples(command, "models --model anthropic/claude-opus-5", "models --use cheap");
}

export async function models(options: Options): Promise<number> {
  const project = openProject(options.directory);
  const wanted = options.use ?? options.profile;
  const wishes = new Wishes(project, wanted);
  const problem = wanted && wishes.profileProblem(wanted);
  if (problem) throw new UsageError(problem);
  const driver = driverNamed(options.host);
  const pick = modelNamed(driver, options.model);
  if (!driver.survey) throw new UsageError(`${driver.name} chooses its models itself.`);
  const { catalog, agents } = await driver.survey({ directory: project.directory, attach: options.attach });
  // The host lists the models of the profile in use as its agents' own.
  const registered = new Wishes(project);

  function row(name: string, question: Question): Row {
    const worker = question.primary ? undefined : workerFor(project, question);
    if (worker)
      return { name, model: worker.model ?? null, why: `runs in ${worker.host}`, fallbacks: [], problems: [] };
    const inherited = question.primary ? undefined : main;
    const { choices, unmet, problems } = resolve(wishes, catalog, { pick, inherited, ...question });
    const [first, ...rest] = unmet && question.category ? [] : choices;
    const why = first?.why ?? (unmet ? "not offered" : "the host has no model");
    const fallbacks = rest.map(({ model }) => shown(model));
    return { name, model: first ? shown(first.model) : null, why, fallbacks, unmet, problems };
  }
  const questionFor = ({ name, mode, model }: HostAgent): Question => ({
    agent: name,
    primary: mode !== "subagent",
    hostModel: sameModel(model, registered.configuredModel(name)) ? undefined : model,
  });

  const visible = agents.filter(({ hidden }) => !hidden);
  const main = visible[0] && resolve(wishes, catalog, { ...questionFor(visible[0]), pick }).choices[0]?.model;
  const report = {
    profile: wishes.profile ?? null,
    agents: visible.map((agent) => row(agent.name, questionFor(agent))),
    categories: categoryNames(project).map((category) => row(category, { agent: CATEGORY_AGENT, category })),
  };
  if (options.use) wishes.useProfile(options.use);

  const problems = new Set([...report.agents, ...report.categories].flatMap((entry) => entry.problems));
  const heading = report.profile ? [`Profile: ${report.profile}`] : [];
  const text = [...heading, table("Agent", report.agents), table("Category", report.categories)].join("\n\n");
  console.log(options.json ? JSON.stringify(report) : printable(text));
  for (const line of problems) console.error(printable(line));
  return problems.size ? 1 : 0;
}

const shown = (model: ModelRef): string => modelName(model) + (model.variant ? `:${model.variant}` : "");

function table(title: string, rows: Row[]): string {
  const lines = [
    [title, "Model", "Why"],
    ...rows.map(({ name, model, why, unmet, fallbacks }) => [
      name,
      model ?? "-",
      [why, unmet && `(its chain ${unmet})`].filter(Boolean).join(" ") +
        (fallbacks.length ? `; then ${fallbacks.join(", ")}` : ""),
    ]),
  ];
  const width = (column: number): number => Math.max(...lines.map((line) => line[column]?.length ?? 0));
  return lines
    .map((line) => line.map((cell, column) => (column < 2 ? cell.padEnd(width(column)) : cell)).join("  "))
    .join("\n");
}
