import { type Command, Option } from "commander";
import type { Limits } from "../../features/budgets/index.ts";
import { dollars, durationMs, inProject, portNumber, wholeNumber } from "../options.ts";

export interface RunOptions extends Partial<Limits> {
  directory: string;
  host?: string;
  agent?: string;
  model?: string;
  check?: string[];
  allow?: "edits" | "all";
  sessionId?: string;
  attach?: string;
  port?: number;
  timeout?: number;
  onComplete?: string;
  json?: boolean;
  verbose?: boolean;
  timestamp: boolean;
}

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** The options of a command that drives a host. */
export const withRunOptions = (command: Command): Command =>
  inProject(command)
    .option("--host <name>", "opencode, codex, claude, pi or senpi; by default the session's own, or opencode")
    .option("-a, --agent <name>", "the agent that does the work")
    .option("-m, --model <provider/id>", "the model that it uses")
    .option("--check <command>", "a command that must pass; may be repeated", collect)
    .addOption(
      new Option("--allow <what>", "approve the host's permission prompts for this run").choices(["edits", "all"]),
    )
    .option("--session-id <id>", "take up this session and its goal")
    .option("--attach <url>", "use a running server that has Belay installed")
    .addOption(
      new Option("-p, --port <number>", "the port of the server that is started")
        .argParser(portNumber)
        .conflicts("attach"),
    )
    .option("--timeout <time>", "stop after this many seconds, or a time such as 30m", durationMs)
    .option("--max-tokens <number>", "stop once all agents have used this many tokens", wholeNumber(0))
    .option("--max-cost <dollars>", "stop once all agents have cost this much", dollars)
    .option("--max-time <time>", "stop once the agents have worked this long", durationMs)
    .option("--max-depth <number>", "how many levels of children there may be", wholeNumber(0))
    .option("--max-children <number>", "how many tasks may be started in all", wholeNumber(0))
    .option("--on-complete <command>", "a shell command to run at the end")
    .option("--json", "print the result as one JSON object")
    .option("--verbose", "show tokens and added context too")
    .option("--no-timestamp", "leave the time out of progress lines");
