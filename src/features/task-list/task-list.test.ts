import { expect, test } from "vitest";
import { tempProject } from "../../../test/harness/in-process/index.ts";
import { runTool } from "../../core/tools/run.ts";
import { goal } from "../goal/index.ts";
import { taskList } from "./index.ts";

function start() {
  const project = tempProject({ "~/.config/belay/belay.jsonc": { experimental: { task_system: true } } });
  const open = () => {
    const { belay, session: main } = project.open([goal, taskList]);
    const call = (name, args, { session = main, permit = async () => {} } = {}) =>
      runTool(
        belay.kit.tools.find((tool) => tool.name === `task_${name}`),
        args,
        { session, callId: "call", signal: new AbortController().signal, permit },
      ).then(
        ({ output }) => output,
        ({ message }) => message,
      );
    return { belay, main, call };
  };
  return { project, open, ...open() };
}

test("dependencies hold tasks back, and a cycle is refused whole", async () => {
  const { call } = start();
  await call("create", { subject: "a", description: "", blockedBy: null });
  await call("create", { subject: "b", blockedBy: [1] });
  await call("create", { subject: "c", blockedBy: ["#2"] });
  expect(await call("update", { id: "1", addBlockedBy: ["3"], subject: "changed" })).toContain("cycle");
  expect(await call("update", { id: "1", addBlocks: ["1"] })).toContain("cycle");
  expect(await call("create", { subject: "d", blockedBy: ["3"], blocks: ["1"] })).toContain("cycle");
  expect(await call("create", { subject: "d", blockedBy: ["9"] })).toContain("no task 9");
  for (const status of ["in_progress", "completed"])
    expect(await call("update", { id: "2", status })).toContain("blocked by 1");
  expect(await call("list")).toBe("#1 [pending] a\n#2 [pending; waits for 1] b\n#3 [pending; waits for 2] c");
  await call("update", { id: 1, status: "completed" });
  expect(await call("list", { status: "completed" })).toBe("#1 [completed; main] a");
  expect(await call("update", { id: "2", status: "in_progress" })).toContain("[in_progress;");
});

test("a claim has one winner among sessions, and a child cannot touch another's task", async () => {
  const { belay, main, call, open } = start();
  await call("create", { subject: "a", metadata: { keep: 1, drop: 2 } });
  const claims = [call, open().call, open().call].map((each) => each("update", { id: "1", status: "in_progress" }));
  expect((await Promise.all(claims)).map((text) => text.includes("already claimed"))).toEqual([false, true, true]);
  const session = belay.session("child", main);
  for (const change of [{ status: "completed" }, { status: "pending" }, { status: "deleted" }, { owner: "child" }])
    expect(await call("update", { id: "1", ...change }, { session })).toContain("already claimed");
  await call("update", { id: "1", owner: "child", metadata: { _json: '{"drop":null}' } });
  const { owner, metadata } = JSON.parse(await call("get", { id: "1" }));
  expect([owner, metadata]).toEqual(["child", { keep: 1 }]);
});

test("a task with a check closes only once the check was allowed and has passed", async () => {
  const { project, belay, main, call } = start();
  const complete = (options?) => call("update", { id: "1", status: "completed", check: "true" }, options);
  const openWork = () => belay.dispatcher.emit("idle", { session: main, reply: "", asked: false });
  await call("create", { subject: "a", check: "touch ran; cat proof" });
  expect(await complete({ permit: () => Promise.reject(new Error("Refused.")) })).toBe("Refused.");
  expect(() => project.read("ran")).toThrow();
  expect(await complete()).toMatch(/stays open.*exit 1[\s\S]*proof/);
  expect(await openWork()).toMatchObject([{ open: "1 open task" }]);
  project.write({ proof: "PROOF" });
  await complete();
  expect(JSON.parse(await call("get", { id: "1" }))).toMatchObject({
    status: "completed",
    evidence: { output: "PROOF" },
  });
  expect(await openWork()).toEqual([]);
});
