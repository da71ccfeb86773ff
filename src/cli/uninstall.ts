import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { stateFolder } from "../core/system/paths.ts";
import { worktreesFolder } from "../features/worktrees/index.ts";
import { UsageError } from "../hosts/driver.ts";
import { driverNamed, drivers } from "../hosts/index.ts";
import { copyFolder } from "../hosts/lasting-copy.ts";
import { examples, exitingWith } from "./options.ts";
import { confirm, requireTerminal } from "./terminal.ts";

interface Options {
  host?: string;
  yes?: boolean;
  dryRun?: boolean;
  purge?: boolean;
}

export default function define(command: Command): void {
  command
    .option("--host <name>", "only from this one")
    .option("-y, --yes", "do not ask")
    .option("--dry-run", "only show what would change")
    .option("--purge", "delete Belay's goals, history, logins and trust too")
    .action(exitingWith(uninstall));
  examples(command, "uninstall", "uninstall --yes --purge");
}

async function uninstall({ host, yes, dryRun, purge }: Options): Promise<number> {
  const installed = drivers.filter((driver) => driver.hasBelay());
  const hosts = host ? [driverNamed(host)] : installed;
  const staying = installed.find((driver) => !hosts.includes(driver));
  if (purge && staying) throw new UsageError(`Belay in ${staying.name} still needs the state that --purge deletes.`);
  const steps = [
    ...hosts.map(({ name }) => `Remove Belay from ${name}`),
    ...(purge && existsSync(stateFolder()) ? [`Delete all goals, history, logins and trust in ${stateFolder()}`] : []),
  ];
  if (dryRun || !steps.length) {
    console.log(steps.join("\n") || "Belay is in no host.");
    return 0;
  }
  if (!yes) requireTerminal();
  if (!yes && !(await confirm(`${steps.map((step) => `  ${step}\n`).join("")}Go ahead?`))) return 1;
  for (const driver of hosts) console.log(await driver.uninstall());
  if (!staying) rmSync(copyFolder(), { recursive: true, force: true });
  if (purge) console.log(deleteState());
  return 0;
}

/** Belay removes a worktree once it is merged, so one that is left may hold the only copy of someone's work. */
function deleteState(): string {
  const keepsWork = existsSync(worktreesFolder()) && readdirSync(worktreesFolder()).length > 0;
  const doomed = keepsWork ? readdirSync(stateFolder()).map((name) => join(stateFolder(), name)) : [stateFolder()];
  for (const path of doomed) if (path !== worktreesFolder()) rmSync(path, { recursive: true, force: true });
  return `Deleted ${stateFolder()}${keepsWork ? `, except the unmerged work in ${worktreesFolder()}` : ""}.`;
}
