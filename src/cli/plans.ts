import type { Command } from "commander";
import { printable } from "../core/util/text.ts";
import { Plans } from "../features/plans/index.ts";
import { openProject } from "./open-project.ts";
import { examples, inProject } from "./options.ts";

export default function define(command: Command): void {
  inProject(command).option("--json", "print them as JSON").action(plans);
  examples(command, "plans --json");
}

async function plans({ directory, json }: { directory: string; json?: boolean }): Promise<void> {
  const found = new Plans(openProject(directory)).overview();
  const lines = found.map(
    ({ name, status, done, total, file, problem }) =>
      `${name}: ${problem ?? `${status}, ${done} of ${total} steps done`} (${file})`,
  );
  console.log(json ? JSON.stringify(found) : printable(lines.join("\n") || "There is no plan here."));
}
