import { onTestFinished, test } from "vitest";
import { Machine } from "../test/harness/machine.ts";
import { report } from "./report.ts";

test("the set-up commands", async () => {
  const machine = new Machine();
  onTestFinished(() => machine.remove());
  const targets = { "--version": 100, "install --host opencode --yes": undefined, "doctor --no-load": 2000 };
  for (const [command, target] of Object.entries(targets)) {
    const samples = [];
    for (let run = 0; run < 7; run++) {
      const startedAt = performance.now();
      const { code, stderr, endedAt } = await machine.belay(command.split(" "));
      if (code) throw new Error(`belay ${command} failed: ${stderr}`);
      samples.push(endedAt - startedAt);
    }
    report(`belay ${command}`, samples, { target });
  }
});
