import { once } from "node:events";
import { cpSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import type { Command } from "commander";
import { git } from "../core/system/git.ts";
import { packageRoot } from "../core/system/paths.ts";
import { supervise } from "../core/system/processes.ts";
import { Sandbox } from "../demo/sandbox.ts";
import { ScriptedModel } from "../demo/scripted-model.ts";
import { pinnedProgram } from "../hosts/pinned.ts";
import { exitingWith } from "./options.ts";
import { onInterrupt } from "./terminal.ts";

export default function define(command: Command): void {
  command.action(exitingWith(demo));
}

async function demo(): Promise<number> {
  const pinned = pinnedProgram("opencode-1", "opencode");
  const model = await ScriptedModel.start();
  const sandbox = new Sandbox([pinned && dirname(pinned), process.env.PATH].filter(Boolean).join(delimiter));
  try {
    const project = join(sandbox.folder, "project");
    cpSync(join(packageRoot(), "demo"), project, { recursive: true });
    await sandbox.commitAll(project);
    sandbox.configureOpenCode(model.url);
    model.script(
      { text: "Done. The test passes now." },
      (request) => ({
        tool: request.tools.includes("bash") ? "bash" : "shell",
        args: { command: FIX, description: "Fix the loop" },
      }),
      { text: "The loop in sum.js skipped the first number. It is fixed." },
    );

    console.log("The model in this demo is scripted: it claims success falsely, then makes the fix.");
    console.log("OpenCode, Belay and the check are real. No account is used.\n");
    console.log('$ belay run --check "npm test" "fix the failing test"');
    const args = [join(packageRoot(), "dist", "cli.js"), "run", "--check", "npm test", "fix the failing test"];
    const { child, stop } = supervise(process.execPath, args, { cwd: project, env: sandbox.env });
    onInterrupt(stop);
    child.stdout.pipe(process.stdout);
    child.stderr.pipe(process.stderr);
    const [exitCode] = await once(child, "close");
    console.log(`\n$ git diff\n${await git(project, "diff")}`);
    return exitCode ?? 1;
  } finally {
    await model.close();
    sandbox.remove();
  }
}

const FIX = "sed 's/i = 1/i = 0/' sum.js > fixed.js && mv fixed.js sum.js";
