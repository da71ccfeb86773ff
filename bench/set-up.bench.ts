import { expect, onTestFinished, test } from "vitest";
import { Machine } from "../test/harness/machine.ts";
import { report, timedRuns } from "./report.ts";

test("the set-up commands", async () => {
  const machine = new Machine();
  onTestFinished(() => machine.remove());
  const targets = { "--version": 100, "install --host opencode --yes": undefined, "doctor --no-load": 2000 };
  for (const [command, target] of Object.entries(targets)) {
    const samples = await timedRuns(7, async () => {
      const { code, stderr } = await machine.belay(command.split(" "));
      expect(code, stderr).toBe(0);
    });
    report(`belay ${command}`, samples, { target });
  }
});
