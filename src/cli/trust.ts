import type { Command } from "commander";
import type { Project } from "../core/project.ts";
import type { Trustable } from "../core/trust.ts";
import { printable } from "../core/util/text.ts";
import { openProject } from "./open-project.ts";
import { examples, exitingWith, inProject } from "./options.ts";
import { confirm } from "./terminal.ts";

interface Options {
  directory: string;
  yes?: boolean;
  list?: boolean;
  revoke?: boolean;
}

export default function define(command: Command): void {
  inProject(command)
    .option("-y, --yes", "do not ask")
    .option("--list", "only show them")
    .option("--revoke", "take the trust back")
    .action(exitingWith(trust));
  examples(command, "trust --list", "trust --yes");
}

async function trust({ directory, yes, list, revoke }: Options): Promise<number> {
  const project = openProject(directory);
  if (revoke) {
    project.trust.grant([]);
    console.log(`Nothing in ${project.root} is trusted now.`);
    return 0;
  }
  const items = await trustablesOf(project, (problem) => console.error(printable(problem)));
  for (const item of items) {
    const state = project.trust.allows(item) ? "trusted" : "not trusted yet";
    console.log(printable(`${item.kind} in ${item.file} (${state})\n  ${item.content.replaceAll("\n", "\n  ")}`));
  }
  if (!items.length) console.log(`Nothing in ${project.root} needs trust.`);
  if (list || !items.length) return 0;
  if (!yes && process.stdin.isTTY && !(await confirm("Let Belay run these?"))) return 1;
  project.trust.grant(items);
  console.log("Trusted, until they change. A host that is already running needs a restart.");
  return 0;
}

/** All that the repository asks for. Broken files go to `report`. */
export async function trustablesOf(project: Project, report: (problem: string) => void): Promise<Trustable[]> {
  const found = await Promise.all(project.features.map((feature) => feature.trustables?.(project, report) ?? []));
  return [...project.config.trustables, ...found.flat()];
}
