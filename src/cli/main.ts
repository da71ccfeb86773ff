#!/usr/bin/env node
import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { UsageError } from "../hosts/driver.ts";
import { addExamples } from "./examples.ts";

const EXIT_USAGE = 2;

/** Loads a command's code only when it is run, and exits with the code that it gives. */
function lazily<Args extends unknown[]>(
  load: () => Promise<{ default: (...args: Args) => Promise<number> }>,
): (...args: Args) => Promise<void> {
  return async (...args) => {
    process.exitCode = await (await load()).default(...args);
  };
}

function durationMs(text: string): number {
  const [, amount, unit = "s"] = /^(\d+(?:\.\d+)?)(ms|s|m|h)?$/.exec(text) ?? [];
  const ms = Number(amount) * ({ ms: 1, s: 1000, m: 60_000, h: 3_600_000 }[unit] ?? 0);
  if (!(ms > 0 && ms < 2 ** 31))
    throw new InvalidArgumentError("Give seconds, or a time such as 30m or 2h, up to 24 days.");
  return ms;
}

function portNumber(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("Give a port from 0 to 65535.");
  return Number(text);
}

function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Give a whole number.");
  return Number(text);
}

function dollars(text: string): number {
  if (!(Number(text) > 0 && Number.isFinite(Number(text)))) throw new InvalidArgumentError("Give an amount above 0.");
  return Number(text);
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const program = new Command("belay").description(manifest.description).version(manifest.version).exitOverride();

/** A command that works on the project in a directory. */
const inProject = (name: string): Command =>
  program.command(name).option("-d, --directory <path>", "the project to work in", ".");

/** A command that drives a host. */
const driving = (name: string): Command =>
  inProject(name)
    .option("--host <name>", "opencode, codex, claude, pi or senpi; by default the session's own, or opencode")
    .option("-a, --agent <name>", "the agent that does the work")
    .option("-m, --model <provider/id>", "the model that it uses")
    .option("--check <command>", "a command that must pass; may be repeated", collect)
    .addOption(
      new Option("--allow <what>", "approve the host's permission prompts for this run").choices(["edits", "all"]),
    )
    .option("--session-id <id>", "resume this session and its goal")
    .option("--attach <url>", "use a running server that has Belay installed")
    .addOption(
      new Option("-p, --port <number>", "the port of the server that is started")
        .argParser(portNumber)
        .conflicts("attach"),
    )
    .option("--timeout <time>", "stop after this many seconds, or a time such as 30m", durationMs)
    .option("--max-tokens <number>", "stop once all agents have used this many tokens", wholeNumber)
    .option("--max-cost <dollars>", "stop once all agents have cost this much", dollars)
    .option("--max-time <time>", "stop once the agents have worked this long", durationMs)
    .option("--max-depth <number>", "how many levels of children there may be", wholeNumber)
    .option("--max-children <number>", "how many tasks may be started in all", wholeNumber)
    .option("--on-complete <command>", "a shell command to run at the end")
    .option("--json", "print the result as one JSON object")
    .option("--verbose", "show tokens and added context too")
    .option("--no-timestamp", "leave the time out of progress lines");

driving("run")
  .description("work on a task until its checks pass")
  .argument("[message...]", "the task; read from stdin if left out")
  .addOption(
    new Option("--attempts <number>", "try it in this many worktrees, and keep the first that passes")
      .argParser(wholeNumber)
      .conflicts(["sessionId", "port"]),
  )
  .addHelpText("after", '\nExample:\n  belay run --check "npm test" "fix the failing test"')
  .action(lazily(() => import("./run/run.ts")));

driving("goal")
  .description("show, pause, resume or cancel a goal; the project's latest unless --session-id is given")
  .addArgument(program.createArgument("[action]").choices(["status", "pause", "resume", "cancel"]).default("status"))
  .action(lazily(() => import("./goal.ts")));

inProject("models")
  .description("show the model of each agent and category, and why")
  .option("--host <name>", "the coding agent to ask", "opencode")
  .option("--attach <url>", "ask a running server that has Belay installed")
  .option("-m, --model <provider/id>", "as if you had picked this model")
  .option("--profile <name>", "as if this profile were in use")
  .addOption(new Option("--use <name>", "switch the project to this profile, or to none").conflicts("profile"))
  .option("--json", "print the result as one JSON object")
  .action(lazily(() => import("./models.ts")));

inProject("rules")
  .description("say which rules apply to a file, and why; without one, to the project as a whole")
  .argument("[file]")
  .option("--json", "print one JSON object")
  .action(lazily(() => import("./rules.ts")));

const SESSION = "--session-id <id>";

inProject("status")
  .description("show the goal, its checks, the agents and the cost of what is running, or of the latest session")
  .option("-w, --watch", "keep it up to date")
  .option(SESSION, "show this session")
  .addOption(new Option("--json", "print a list with the report of each session").conflicts("watch"))
  .addHelpText("after", "\nExample:\n  belay status --watch")
  .action(lazily(() => import("./status.ts")));

inProject("stop")
  .description("end the work of every agent in this project, and pause its goals")
  .option(SESSION, "stop only this session")
  .option("--all", "stop the work in every project")
  .action(lazily(() => import("./stop.ts")));

inProject("report")
  .description("say what a session changed, proved and cost, and why; the project's latest unless one is named")
  .option(SESSION, "report on this session")
  .addOption(new Option("--json", "as one JSON object").conflicts(["markdown", "html"]))
  .addOption(new Option("--markdown", "as Markdown for a pull request").conflicts("html"))
  .option("--html", "as one web page, with a timeline of the agents")
  .option("-o, --output <file>", "write it to a file")
  .addHelpText(
    "after",
    "\nExamples:\n  belay report --html -o report.html\n  belay report --markdown | gh pr comment -F -",
  )
  .action(lazily(() => import("./report.ts")));

inProject("trust")
  .description("let Belay run the checks and programs that this repository defines, as they are now")
  .option("-y, --yes", "do not ask")
  .option("--list", "only show them")
  .option("--revoke", "take the trust back")
  .action(lazily(() => import("./trust.ts")));

program
  .command("install")
  .description("add this copy of Belay to your coding agents")
  .option("--host <name>", "only to this one; by default to each that is found")
  .option("-y, --yes", "do not ask")
  .option("--dry-run", "only show what would change")
  .option("--disable-incumbent", "switch off oh-my-openagent")
  .option("--trust-hooks", "let Codex run Belay's hooks; other hosts need no such step")
  .addOption(new Option("--agreed").hideHelp())
  .action(lazily(() => import("./install.ts")));

program
  .command("uninstall")
  .description("remove Belay from your coding agents")
  .option("--host <name>", "only from this one")
  .option("-y, --yes", "do not ask")
  .option("--dry-run", "only show what would change")
  .option("--purge", "delete Belay's goals, history, logins and trust too")
  .action(lazily(() => import("./uninstall.ts")));

program
  .command("update")
  .description("update Belay from where it was installed, and refresh the hosts' copies")
  .option("--from <source>", "a git URL or a .tgz file")
  .option("--dry-run", "only show the commands")
  .action(lazily(() => import("./update.ts")));

inProject("doctor")
  .description("check the set-up, and say how to fix each fault")
  .option("--no-load", "do not start the hosts to see that they load Belay")
  .option("--json", "print one JSON object")
  .action(lazily(() => import("./doctor/doctor.ts")));

program
  .command("config")
  .description("look at the settings")
  .command("show", { isDefault: true })
  .description("print each setting with its source, and the keys that have no effect")
  .option("-d, --directory <path>", "the project to work in", ".")
  .option("--json", "print one JSON object")
  .action(lazily(() => import("./config.ts")));

program
  .command("completions")
  .description("print the completion script for a shell")
  .addArgument(program.createArgument("<shell>").choices(["bash", "zsh", "fish"]))
  .action(lazily(() => import("./completions.ts")));

program
  .command("complete [words...]", { hidden: true })
  .action(async (words) => (await import("./completions.ts")).complete(words, program));

const mcp = program.command("mcp").description("work with MCP servers");

mcp
  .command("oauth")
  .description("log in to an MCP server, log out, or show the logins")
  .addArgument(program.createArgument("<action>").choices(["login", "logout", "status"]))
  .argument("[server]", "the server's name")
  .option("-d, --directory <path>", "the project whose servers to use", ".")
  .option("--server-url <url>", "its address, if no config names it")
  .option("--client-id <id>", "a client that is already registered with it")
  .option("--scopes <scopes...>", "the scopes to ask for")
  .option("--port <number>", "the port of that client's redirect address", portNumber)
  .action(lazily(() => import("./mcp-oauth.ts")));

mcp
  .command("serve")
  .description("offer the language-server, structural search and call-graph tools to an MCP client, on stdio")
  .option("-d, --directory <path>", "the project to work in", ".")
  .option("--read-only", "refuse renames and rewrites")
  .action(lazily(() => import("./mcp-serve.ts")));

inProject("plans")
  .alias("boulder")
  .description("show the project's plans and how far each has got")
  .option("--json", "print them as JSON")
  .action(lazily(() => import("./plans.ts")));

program
  .command("schema")
  .description("print the JSON Schema of belay.jsonc")
  .action(lazily(() => import("./schema.ts")));

program
  .command("demo")
  .description("watch Belay refuse a false claim of success, with a scripted model and no account")
  .action(lazily(() => import("./demo.ts")));

addExamples(program);

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode && EXIT_USAGE;
  else {
    console.error(`belay: ${error instanceof Error ? error.message : error}`);
    process.exitCode = error instanceof UsageError ? EXIT_USAGE : 1;
  }
}
