import { afterAll, expect, test } from "vitest";
import { CLI, Machine } from "../harness/machine.ts";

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
  [["run", "--attempts", "0", "x"], "from 1 to 16"],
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

test("Ctrl-C ends the --on-complete command", async () => {
  const args = [CLI, "run", "--host", "senpi", "--on-complete", "kill -INT $PPID; sleep 600", "x"];
  const { child, done } = machine.start(process.execPath, args);
  expect((await done).stderr).toContain("no `senpi` on PATH");
  expect(child.signalCode).toBe("SIGINT");
});
