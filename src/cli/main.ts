#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { UsageError } from "../hosts/driver.ts";
import { examples } from "./options.ts";

const EXIT_USAGE = 2;

/** Each command's file adds its options and its action. */
const COMMANDS: Record<string, [summary: string, load: () => Promise<{ default(command: Command): void }>]> = {
  run: ["work on a task until its checks pass", () => import("./run/run.ts")],
  goal: ["show, pause, resume or cancel a goal", () => import("./goal.ts")],
  plans: ["show the project's plans and how far each has got", () => import("./plans.ts")],
  status: ["show the goal, its checks, the agents and the cost", () => import("./status.ts")],
  stop: ["end every agent's work here, and pause the goals", () => import("./stop.ts")],
  report: ["say what a session changed, proved and cost, and why", () => import("./report.ts")],
  models: ["show the model of each agent and category, and why", () => import("./models.ts")],
  rules: ["say which rules apply to a file, and why", () => import("./rules.ts")],
  trust: ["approve the programs that this repository asks for", () => import("./trust.ts")],
  config: ["show each setting with its source", () => import("./config.ts")],
  schema: ["print the JSON Schema of belay.jsonc", () => import("./schema.ts")],
  mcp: ["log in to MCP servers, or serve Belay's code tools", () => import("./mcp/mcp.ts")],
  install: ["add this copy of Belay to your coding agents", () => import("./install.ts")],
  uninstall: ["remove Belay from your coding agents", () => import("./uninstall.ts")],
  update: ["update Belay, and refresh the hosts' copies", () => import("./update.ts")],
  doctor: ["check the set-up, and say how to fix each fault", () => import("./doctor/doctor.ts")],
  completions: ["print the completion script for a shell", () => import("./completions.ts")],
  demo: ["watch Belay refuse a false claim of success", () => import("./demo.ts")],
};

/** oh-my-openagent's names. */
const ALIASES: Record<string, string[]> = { plans: ["boulder"] };

const program = new Command("belay").description(manifest.description).version(manifest.version).exitOverride();
examples(program, "install", 'run --check "npm test" "fix the failing test"', "status --watch");

try {
  for (const [name, [summary, load]] of Object.entries(COMMANDS)) {
    const aliases = ALIASES[name] ?? [];
    const command = program.command(name).aliases(aliases).description(summary);
    // A file loads only if its command is named, as in `belay run`, `belay help run` and a completion.
    if ([name, ...aliases].some((word) => process.argv.includes(word))) (await load()).default(command);
  }
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode && EXIT_USAGE;
  else {
    console.error(`belay: ${error instanceof Error ? error.message : error}`);
    process.exitCode = error instanceof UsageError ? EXIT_USAGE : 1;
  }
}
