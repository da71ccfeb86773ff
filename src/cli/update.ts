import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Command } from "commander";
import { readText } from "../core/system/files.ts";
import { packageRoot } from "../core/system/paths.ts";
import { UsageError } from "../hosts/driver.ts";
import { drivers } from "../hosts/index.ts";
import { isTemporary } from "../hosts/lasting-copy.ts";
import { examples, exitingWith } from "./options.ts";
import { runBelay, runInForeground } from "./terminal.ts";

interface Step {
  program: string;
  args: string[];
  cwd: string;
}

export default function define(command: Command): void {
  command
    .option("--from <source>", "a git URL or a .tgz file; by default where Belay came from")
    .option("--dry-run", "only show the commands")
    .action(exitingWith(update));
  examples(command, "update --dry-run", "update --from ./belay-harness-0.2.0.tgz");
}

async function update({ from, dryRun }: { from?: string; dryRun?: boolean }): Promise<number> {
  const root = packageRoot();
  const steps = existsSync(join(root, ".git")) ? inClone(root, from) : [reinstall(root, from)];
  const hosts = drivers.filter((driver) => driver.hasBelay());
  for (const { program, args, cwd } of steps) {
    console.log(`${program} ${args.join(" ")}  (in ${cwd})`);
    if (!dryRun && runInForeground(program, args, cwd)) throw new Error(`${program} failed, so the update stopped.`);
  }
  let code = 0;
  for (const { name } of hosts) {
    const args = ["install", "--host", name, "--yes"];
    console.log(`belay ${args.join(" ")}`);
    // The new code writes the hosts' files.
    if (!dryRun) code = runBelay(root, ...args) || code;
  }
  if (!dryRun && !code) console.log("Belay is up to date. Restart any host that is running.");
  return code;
}

function inClone(cwd: string, from?: string): Step[] {
  if (from) throw new UsageError(`${cwd} is a clone, which updates from its own remote. Leave out --from.`);
  return [
    { program: "git", args: ["pull", "--ff-only"], cwd },
    { program: "npm", args: ["ci"], cwd },
  ];
}

function reinstall(root: string, from?: string): Step {
  const source = sourceOf(from ?? readText(join(root, "dist", "source.txt")));
  const cwd = dirname(dirname(root));
  if (isTemporary(root) || basename(dirname(root)) !== "node_modules" || /\/\.(pnpm|bun|yarn)\/|\/yarn\//.test(root)) {
    throw new Error(`npm did not install ${root}. Install ${source} the way you did before, then \`belay install\`.`);
  }
  const isGlobal = basename(cwd) === "lib" && !existsSync(join(cwd, "package.json"));
  const where = isGlobal ? ["--global", "--prefix", dirname(cwd)] : ["--prefix", cwd];
  return { program: "npm", args: ["install", ...where, source], cwd };
}

/** Belay is in no registry, so a name would fetch a stranger's package. */
function sourceOf(given?: string): string {
  if (!given) throw new UsageError("This copy does not know where it came from. Pass --from <git URL or .tgz file>.");
  if (/^(git\+[a-z]+|git):\/\//.test(given)) return given;
  if (/^(https?|ssh):\/\//.test(given)) return /\.(tgz|tar\.gz)$/.test(given) ? given : `git+${given}`;
  if (/^[\w.-]+@[\w.-]+:[\w~/.-]+\.git(#.*)?$/.test(given)) return `git+ssh://${given}`;
  if (/\.(tgz|tar\.gz)$/.test(given) && existsSync(given)) return resolve(given);
  throw new UsageError(`"${given}" is neither a git URL nor a .tgz file. Belay is not in a package registry.`);
}
