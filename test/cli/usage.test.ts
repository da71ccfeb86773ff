import { afterAll, expect, test } from "vitest";
import { Machine } from "../harness/machine.ts";

const machine = new Machine();
afterAll(() => machine.remove());

test.each([
  [["run"], "Give a message"],
  [["run", "--check", " ", "x"], "--check needs a command"],
  [["run", "--timeout", "soon", "x"], "30m"],
  [["run", "--allow", "some", "x"], "edits, all"],
  [["run", "--host", "opencod", "x"], '"opencode"'],
  [["run", "--model", "gpt", "x"], "provider/id"],
  [["run", "--attach", "localhost", "x"], "http URL"],
  [["run", "-d", "nowhere", "x"], "not a directory"],
  [["goal", "finish"], "pause"],
  [["rnu"], "Did you mean run"],
])("belay %j is a usage error", async (args, hint) => {
  expect(await machine.belay(args)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(hint) });
});

test("a run does not start while the configured checks cannot be read", async () => {
  machine.write(`${machine.folder}/broken/.belay/belay.jsonc`, '{\n  "checks": ["npm test"\n}');
  const { code, stdout } = await machine.belay(["run", "--json", "x"], { cwd: `${machine.folder}/broken` });
  expect([code, JSON.parse(stdout).reason]).toEqual([1, expect.stringContaining("belay.jsonc:3")]);
});
