import { Option, program } from "commander";
import { parseModel } from "../src/core/session.ts";
import { messageOf } from "../src/core/util/text.ts";
import { type Access, relayedModel, userModel } from "./access.ts";
import { type Attempt, attempt, SIDES, type Side } from "./attempt.ts";
import { Relay } from "./relay.ts";
import { readTask, taskNames } from "./tasks.ts";

interface Options {
  model?: string;
  relay?: string;
  config?: string;
  env?: string[];
  tasks?: string[];
  sides?: Side[];
  rounds: number;
  minutes: number;
  json?: boolean;
}

// npm runs scripts in the package's folder.
process.chdir(process.env.INIT_CWD ?? ".");

const count = (text: string): number =>
  /^[1-9]\d{0,3}$/.test(text) ? Number(text) : program.error(`"${text}" is not a whole number from 1 to 9999.`);

const options = program
  .name("npm run eval --")
  .description("Runs tasks with hidden checks on bare OpenCode and on Belay.")
  .option("--model <provider/model>", "the model of every agent")
  .addOption(new Option("--relay <folder>", "instead of a model, wait for replies in this mailbox").conflicts("model"))
  .option("--config <file>", "an opencode.json that defines the provider")
  .option("--env <names...>", "more environment variables to pass on")
  .addOption(new Option("--tasks <names...>", "only these tasks").choices(taskNames()))
  .addOption(new Option("--sides <names...>", "only these sides").choices(SIDES))
  .option("--rounds <number>", "attempts at each task", count, 1)
  .option("--minutes <number>", "the time limit of each attempt", count, 20)
  .option("--json", "print every attempt as JSON, with its last reply and its check's output")
  .parse()
  .opts<Options>();

function chosenModel(): Access {
  const model = parseModel(options.model ?? "") ?? program.error("Give --model provider/model or --relay folder.");
  return userModel(model.provider, model.id, options);
}

function totals(attempts: Attempt[]): object {
  const sum = (key: keyof Attempt): number => Math.round(attempts.reduce((total, one) => total + Number(one[key]), 0));
  return {
    passed: `${sum("passed")} of ${attempts.length}`,
    "pass rate, %": Math.round((100 * sum("passed")) / attempts.length),
    'false "done"': sum("falseDone"),
    "failed edits": sum("failedEdits"),
    requests: sum("requests"),
    tokens: sum("tokens"),
    seconds: sum("seconds"),
  };
}

const { tasks = taskNames(), sides = SIDES } = options;
const attempts: Attempt[] = [];
let relay: Relay | undefined;
try {
  relay = options.relay ? await Relay.open(options.relay) : undefined;
  const access = relay ? relayedModel(relay.url) : chosenModel();
  for (let round = 0; round < options.rounds; round++) {
    for (const task of tasks.map(readTask)) {
      for (const side of sides) {
        const result = await attempt(task, side, access, options.minutes * 60_000);
        relay?.withdrawRequests();
        if (!result.requests) throw new Error(`The model never answered. ${result.ending}`);
        attempts.push(result);
        const verdict = result.passed ? "passed" : result.falseDone ? 'false "done"' : `failed. ${result.ending}`;
        console.error(`${task.name}, ${side}: ${verdict}`);
      }
    }
  }
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
await relay?.close();

if (options.json) console.log(JSON.stringify(attempts, null, 2));
else if (attempts.length) {
  const bySide = attempts.map(({ side }) => [side, totals(attempts.filter((one) => one.side === side))]);
  console.table(Object.fromEntries(bySide));
}
