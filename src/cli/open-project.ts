import { statSync } from "node:fs";
import { describeProblem } from "../core/config/config.ts";
import { Project } from "../core/project.ts";
import { printable } from "../core/util/text.ts";
import { features } from "../features/index.ts";
import { UsageError } from "../hosts/driver.ts";

export function requireDirectory(directory: string): void {
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`${directory} is not a directory.`);
}

/** The project in `directory`. Faults in its config go to stderr. */
export function openProject(directory: string): Project {
  requireDirectory(directory);
  const project = new Project(directory, features);
  for (const problem of project.config.problems) console.error(printable(describeProblem(problem)));
  return project;
}
