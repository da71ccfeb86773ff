import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { tempProject } from "../../../test/harness/in-process/index.ts";
import { longSessions } from "./index.ts";

const shell = (command) => ({ id: "call", name: "bash", kind: "shell", args: {}, paths: [], command });

test.each([
  ["many lines", Array.from({ length: 1600 }, (_, n) => n).join("\n")],
  ["long lines", Array.from({ length: 900 }, (_, n) => `${n} ${"x".repeat(99)}`).join("\n")],
  ["one line of wide characters", `a${"語😀".repeat(30_000)}z`],
])("cuts the middle out of %s, and keeps the whole", async (_kind, output) => {
  const { belay, session } = tempProject().open([longSessions]);
  const shown = await belay.calls.after(session, shell("make"), output);
  const [head, file, tail] = shown.split(/\n\[Cut .* are in (.*); .*\]\n/);
  expect([output.startsWith(head), output.endsWith(tail), head.length + tail.length < output.length]).toEqual([
    true,
    true,
    true,
  ]);
  expect(Buffer.byteLength(head + tail)).toBeLessThanOrEqual(40_000);
  expect(readFileSync(file, "utf8")).toBe(output);
  expect(await belay.calls.after(session, { ...shell(""), kind: "read" }, output)).toBe(output);
});

test("refuses an editor that would wait for keys, and nothing else", async () => {
  const { belay, session } = tempProject().open([longSessions]);
  for (const command of ["vim a.txt", "cd src && sudo /usr/bin/nano a"]) {
    await expect(belay.calls.before(session, shell(command))).rejects.toThrow("waits for keys");
  }
  for (const command of [
    "grep vim notes",
    "nvim --headless +q",
    "emacs --batch -l a.el",
    "vim-cmd x",
    "echo 'vi a'",
    "vi (((",
  ]) {
    await expect(belay.calls.before(session, shell(command))).resolves.toBeUndefined();
  }
});

test("asks for one summary when results nearly fill the window, and for no more if it frees nothing", async () => {
  let summaries = 0;
  const { belay, session } = tempProject().open([longSessions], { compact: async () => void summaries++ });
  session.window = 100_000;
  const used = (input) =>
    belay.onUsage(session, { input, output: 0, reasoning: 0, cacheRead: 0, cacheWrite: 0, cost: 0 });
  const result = (length) => belay.calls.after(session, shell("cat"), "x".repeat(length));
  await used(80_000);
  await result(100);
  expect(summaries).toBe(0);
  await Promise.all([result(30_000), result(30_000)]);
  expect(summaries).toBe(1);
  await belay.onCompaction(session);
  await used(95_000);
  await result(100);
  await used(90_000);
  await result(100);
  expect(summaries).toBe(1);
});
