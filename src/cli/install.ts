import { homedir } from "node:os";
import { type Command, Option } from "commander";
import { muted, strong } from "../core/lines.ts";
import { packageRoot } from "../core/system/paths.ts";
import { messageOf } from "../core/util/text.ts";
import { type HostDriver, type Preview, UsageError } from "../hosts/driver.ts";
import { driverNamed, drivers, isOnPath } from "../hosts/index.ts";
import { copyFolder, isTemporary, keepCopy, lastingRoot } from "../hosts/lasting-copy.ts";
import { models } from "./models.ts";
import { examples, exitingWith } from "./options.ts";
import { paint } from "./paint.ts";
import { confirm, requireTerminal, runBelay } from "./terminal.ts";

interface Options {
  host?: string;
  yes?: boolean;
  dryRun?: boolean;
  trustHooks?: boolean;
  disableIncumbent?: boolean;
  /** The user has already agreed, in the temporary copy of Belay that started this one. */
  agreed?: boolean;
}

interface Plan extends Preview {
  driver: HostDriver;
}

export default function define(command: Command): void {
  command
    .option("--host <name>", "only to this one; by default to each that is found")
    .option("-y, --yes", "do not ask")
    .option("--dry-run", "only show what would change")
    .option("--disable-incumbent", "switch off oh-my-openagent")
    .option("--trust-hooks", "let Codex run Belay's hooks; other hosts need no such step")
    .addOption(new Option("--agreed").hideHelp())
    .action(exitingWith(install));
  examples(command, "install", "install --dry-run", "install --host opencode --yes --disable-incumbent");
}

async function install(options: Options): Promise<number> {
  const asks = !(options.yes || options.dryRun || options.agreed);
  const hosts = options.host ? [driverNamed(options.host)] : foundHosts();
  if (asks) requireTerminal();
  const plans = hosts.map(planFor);
  if (options.dryRun) {
    for (const plan of plans) show(plan);
    return 0;
  }
  const codes: number[] = [];
  for (const plan of plans) {
    if (asks && !(await isWanted(plan))) continue;
    const question = "Switch off oh-my-openagent? Its files stay, and Belay reads its settings.";
    const disableIncumbent = Boolean(
      plan.incumbent && (options.disableIncumbent || (asks && (await confirm(question)))),
    );
    // A host that fails is no reason to leave out the others.
    const code = await apply(plan, { ...options, disableIncumbent }).catch((error) => {
      console.error(`belay: ${messageOf(error)}`);
      return 1;
    });
    codes.push(code);
  }
  if (asks && codes.includes(0)) console.log("\nRestart the host to load Belay. `belay doctor` checks the set-up.");
  return codes.length ? Math.max(...codes) : 1;
}

async function isWanted(plan: Plan): Promise<boolean> {
  const { driver, changes } = plan;
  show(plan);
  if (!changes.length) return true;
  if (driver.survey && isOnPath(driver)) await showModels(driver);
  return confirm(`Add Belay to ${driver.name}?`);
}

function foundHosts(): HostDriver[] {
  const found = drivers.filter((driver) => isOnPath(driver) || driver.hasBelay());
  if (found.length) return found;
  const names = drivers.map(({ name }) => name).join(", ");
  throw new UsageError(`None of ${names} is on PATH. Install one, or name it with --host.`);
}

function planFor(driver: HostDriver): Plan {
  try {
    const { changes, incumbent } = driver.preview();
    const copy = isTemporary(packageRoot()) ? [`Copy Belay out of its temporary folder, to ${copyFolder()}`] : [];
    return { driver, incumbent, changes: [...copy, ...changes] };
  } catch (error) {
    throw new Error(`${messageOf(error)} Nothing was changed.`);
  }
}

function show({ driver, changes, incumbent }: Plan): void {
  const lines = [
    ...(changes.length ? changes : ["Belay is already installed."]),
    ...(incumbent ? [`oh-my-openagent is on in ${incumbent}. Two harnesses must not drive one session.`] : []),
  ];
  console.log(paint([[strong(driver.name)]]));
  console.log(`${lines.map((line) => `  ${line.replaceAll(` ${homedir()}/`, " ~/")}\n`).join("")}`);
}

/** The preview is a courtesy: a host that does not start is no reason to refuse the install. */
async function showModels({ name }: HostDriver): Promise<void> {
  console.log(paint([[muted(`Asking ${name} for its models…\n`)]]));
  await models({ directory: ".", host: name }).catch((error) => console.error(`No preview: ${messageOf(error)}`));
  console.log();
}

async function apply({ driver, incumbent }: Plan, { yes, trustHooks, disableIncumbent }: Options): Promise<number> {
  if (isTemporary(packageRoot())) {
    keepCopy();
    const flags = { "--yes": yes, "--trust-hooks": trustHooks, "--disable-incumbent": disableIncumbent };
    const given = Object.entries(flags).flatMap(([flag, isSet]) => (isSet ? flag : []));
    return runBelay(lastingRoot(), "install", "--host", driver.name, "--agreed", ...given);
  }
  const question = `Trust Belay's hooks in ${driver.name}? They run outside its sandbox.`;
  console.log(
    await driver.install({ disableIncumbent, trustHooks: async () => trustHooks ?? (!yes && confirm(question)) }),
  );
  if (incumbent && !disableIncumbent) {
    console.error(`oh-my-openagent is still on in ${incumbent}. \`belay install --disable-incumbent\` turns it off.`);
  }
  return 0;
}
