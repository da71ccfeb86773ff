import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parse } from "yaml";
import { z } from "zod";
import { packageRoot } from "../src/core/system/paths.ts";
import { type CommandResult, runProgram } from "../src/core/system/processes.ts";
import type { Sandbox } from "../src/demo/sandbox.ts";

const FOLDER = join(packageRoot(), "eval", "tasks");
const CHECK_LIMIT_MS = 30_000;
const PACKAGE = '{ "type": "module", "scripts": { "test": "node --test" } }\n';
const CHECK_PRELUDE = `import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
const read = (file) => readFileSync(file, "latin1");
`;

const taskFile = z.strictObject({
  prompt: z.string(),
  /** The command that the prompt asks to make pass. It becomes the check of Belay's goal. */
  goal: z.string().optional(),
  /** Each character is one byte, so that a file can hold bytes that are not UTF-8. */
  files: z.record(z.string(), z.string()),
  /** A shell script that does the task. */
  solution: z.string(),
  /** A module that throws unless the task is done. It is never written to the project. */
  hidden: z.string(),
});
export type Task = z.infer<typeof taskFile> & { name: string };

export const taskNames = (): string[] => readdirSync(FOLDER).map((file) => basename(file, ".yaml"));

export const readTask = (name: string): Task => ({
  name,
  ...taskFile.parse(parse(readFileSync(join(FOLDER, `${name}.yaml`), "utf8"))),
});

/** Makes the task's repository in the sandbox, and gives its folder. */
export async function setUpProject(task: Task, sandbox: Sandbox): Promise<string> {
  const project = join(sandbox.folder, "project");
  for (const [path, content] of Object.entries({ "package.json": PACKAGE, ...task.files })) {
    sandbox.write(join(project, path), Buffer.from(content, "latin1"));
  }
  await sandbox.commitAll(project);
  return project;
}

export const runHiddenCheck = (task: Task, project: string): Promise<CommandResult> =>
  runProgram(process.execPath, ["--input-type=module"], {
    cwd: project,
    env: {},
    input: CHECK_PRELUDE + task.hidden,
    timeoutMs: CHECK_LIMIT_MS,
  });
