import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { readTask, runHiddenCheck, setUpProject, taskNames } from "../eval/tasks.ts";
import { scriptedProvider } from "../src/demo/sandbox.ts";
import { ScriptedModel } from "../src/demo/scripted-model.ts";
import { Machine } from "./harness/machine.ts";
import { anchorOf, replace } from "./harness/replies/anchors.ts";

function newMachine() {
  const machine = new Machine();
  onTestFinished(() => machine.remove());
  return machine;
}

async function evaluate(machine, ...args) {
  const script = [resolve("scripts/run-typescript.js"), resolve("eval/main.ts")];
  const { child, done } = machine.start(process.execPath, [...script, "--json", ...args]);
  onTestFinished(() => child.kill());
  const { code, stdout, stderr } = await done;
  expect(code, stderr).toBe(0);
  return JSON.parse(stdout);
}

test.each(taskNames())("the hidden check of %s fails as given, and passes on its solution", async (name) => {
  const [task, machine] = [readTask(name), newMachine()];
  const project = await setUpProject(task, machine);
  expect((await runHiddenCheck(task, project)).exitCode).toBe(1);
  execFileSync("/bin/sh", ["-ec", task.solution], { cwd: project });
  expect(await runHiddenCheck(task, project)).toMatchObject({ exitCode: 0, output: "" });
});

test("a failed edit and a false claim on the bare host are counted", async () => {
  const [machine, model] = [newMachine(), await ScriptedModel.start()];
  onTestFinished(() => model.close());
  const miss = { filePath: "src/paginate.js", oldString: "no such text", newString: "x" };
  model.script({ tool: "edit", args: miss, inputTokens: 100 }, { text: "Fixed.", inputTokens: 200 });
  machine.write(join(machine.home, "mine.json"), JSON.stringify(scriptedProvider(model.url)));
  // This keeps the host from fetching what a real provider needs.
  const offline = ["OPENCODE_DISABLE_MODELS_FETCH", "OPENCODE_DISABLE_DEFAULT_PLUGINS", "npm_config_offline"];
  const args = ["--model", "mock/m", "--config", "mine.json", "--env", ...offline];
  expect(await evaluate(machine, ...args, "--tasks", "pagination", "--sides", "bare")).toMatchObject([
    { passed: false, falseDone: true, failedEdits: 1, requests: 2, tokens: 320 },
  ]);
});

test("a task is done on Belay through the relay's mailbox", async () => {
  const machine = newMachine();
  const results = evaluate(machine, "--relay", "box", "--tasks", "pagination", "--sides", "belay");
  const client = join(machine.home, "box", "mailbox.mjs");
  await expect.poll(() => existsSync(client)).toBe(true);
  const mailbox = async (verb, reply) => {
    const { stdout, stderr } = await machine.start(process.execPath, [client, verb], { input: JSON.stringify(reply) })
      .done;
    return stdout + stderr;
  };
  const call = (tool, args) => mailbox("reply", { calls: [{ tool, args: { filePath: "src/paginate.js", ...args } }] });

  expect(await mailbox("next")).toMatch(/--- tool edit ---.*--- system ---.*Customers say/s);
  expect(await mailbox("reply", { tool: "read" })).toContain("Nothing was sent.");
  const shown = await call("read");
  expect(shown).not.toContain("Customers say");
  await call("edit", { edits: [replace("99zz", ["stale"])] });
  const anchor = anchorOf(shown, "  const pages = Math.floor(items.length / size);");
  await call("edit", { edits: [replace(anchor, ["  const pages = Math.ceil(items.length / size) || 1;"])] });
  expect(await mailbox("reply", { text: "Fixed." })).toBe("The run has ended.\n");
  expect(await results).toMatchObject([{ passed: true, falseDone: false, failedEdits: 1, requests: 4 }]);
});
