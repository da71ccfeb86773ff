import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { tempProject } from "../../../test/harness/in-process/index.ts";
import { goal } from "../goal/index.ts";
import { worktrees } from "../worktrees/index.ts";
import { Plans, plans, reportOnPlan } from "./index.ts";

const FILE = ".belay/plans/site.md";
const PLAN = `# Site
- [ ] Not a step

## TODOs
- [ ] 1. Write a
  - Check: \`test -f a\`
  - [ ] a detail
- [ ] 2. Write b
\`\`\`
- [ ] 9. An example
\`\`\`
- [ ] 3. Join them
  - Depends on: 1, 2

## Final Verification Wave
- [ ] F1. Review
`;

/** Starts Belay, with the acts of a user and a model. */
function drive(project, host) {
  const opened = project.open([goal, plans, worktrees], host);
  const { belay, session, sent } = opened;
  return {
    ...opened,
    async start(args = "") {
      const result = await belay.onCommand(
        session,
        belay.kit.commands.find(({ name }) => name === "start-work"),
        args,
      );
      return result.notice ?? belay.onPrompt(session, result.prompt);
    },
    async rewrite(change) {
      const call = { id: "edit", name: "write", kind: "write", args: {}, paths: [project.resolve(FILE)] };
      await belay.calls.before(session, call);
      project.write({ [FILE]: change(project.read(FILE)) });
      return belay.calls.after(session, call, "");
    },
    /** Gives the message that continues the session, if there is one. */
    async endTurn() {
      await belay.gate.working(session);
      await belay.gate.turnEnded(session, { kind: "finished", reply: "Done." });
      await new Promise(setImmediate);
      return sent.pop();
    },
  };
}

async function withPlan(text = PLAN) {
  const project = tempProject();
  await project.commit();
  project.write({ [FILE]: text });
  return project;
}

test.each([
  ["as the planner writes it", PLAN],
  ["with a BOM and CRLF", `\uFEFF${PLAN.replaceAll("\n", "\r\n")}`],
  [
    "with no-break spaces",
    PLAN.replace("Final Verification", "Final\u00a0Verification").replace("- [ ] 1. ", "-\u00a0[\u00a0]\u00a01.\u00a0"),
  ],
  ["with bare CR", PLAN.replaceAll("\n", "\r")],
  ["with tabs and stars", PLAN.replaceAll("\n  -", "\n\t*").replaceAll("\n- [", "\n* [")],
  ["in other letter case", PLAN.replace("TODOs", "Todo").replace("Check", "CHECK").replace("F1", "f1")],
  [
    "with bold labels",
    PLAN.replace("Check:", "**Check:**").replace("Depends on: 1, 2", "**Blocked By**: Tasks 1-2 (needs 4 files)"),
  ],
  ["with the check in the title", PLAN.replace("\n  - Check: `test -f a`", " (check: `test -f a`)")],
  ["with the check in a block", PLAN.replace("`test -f a`", "\n    ```sh\n    test -f a\n    ```")],
  ["with subheadings and a comment", PLAN.replace("- [ ] 3.", "<!--\n- [ ] 8. Dropped\n-->\n### Wave 2\n- [ ] 3.")],
])("reads a plan %s, and changes only the box", async (_form, text) => {
  const project = await withPlan(text);
  const { start, call } = drive(project);
  expect(await start()).toMatch(
    /0 of 4 steps are done.\nReady now:\n- 1\. Write a \(check: `test -f a`\)\n- 2\. Write b\n<\/belay>/,
  );
  expect(await call("plan_step", { step: 2 })).toMatch(/^Step 2 is done/);
  expect(readFileSync(project.resolve(FILE))).toEqual(Buffer.from(text.replace("[ ] 2.", "[x] 2.")));
});

test.each([
  [PLAN.replace("`test -f a`", "test -f a"), "the check on line 6 must be a command in backticks"],
  [PLAN.replace("1, 2", "7"), "step 3 comes after a step that does not exist"],
  [PLAN.replace("1, 2", "F1"), "steps 3, F1 wait for each other"],
  [Buffer.from(PLAN, "utf16le"), "not UTF-8"],
  [PLAN.replace("example\n```", "example"), "the code block on line 9 is never closed"],
  [PLAN.replace("  - Check", "### Details\n- Check"), "the check on line 7 is under no step"],
  [`${PLAN}## Phase 2\n- [ ] 4. More (check: \`make\`)`, "line 18 has a check, but is not under the TODOs heading"],
  ["Only prose.", "has no steps"],
])("says what is wrong with a plan: %#", async (text, problem) => {
  expect(await drive(await withPlan(text)).start("site")).toContain(problem);
});

test("neither ticking a box, weakening a check nor dropping its step gets past the check", async () => {
  const project = await withPlan();
  const { start, call, rewrite, endTurn, notices } = drive(project);
  await start();
  expect(await rewrite((text) => text.replace("[ ] 1.", "[x] 1."))).toContain("Step 1 is not done");
  expect(project.read(FILE)).toBe(PLAN);
  await expect(call("plan_step", { step: "1" }, { refuse: ({ command }) => command === "test -f a" })).rejects.toThrow(
    "refused",
  );
  await rewrite((text) => text.replace("test -f a", "true"));
  expect(await call("plan_step", { step: "1" })).toContain("`test -f a` failed (exit 1)");
  project.write({ [FILE]: PLAN.replace(/- \[ \] 1\..*?detail\n/s, "").replace("1, 2", "2") });
  expect(await endTurn()).toContain("Put it back");

  project.write({ [FILE]: PLAN.replaceAll("[ ]", "[x]") });
  expect(await endTurn()).toMatch(/`test -f a` failed.*3 of 4 steps/s);
  project.write({ a: "" });
  await call("plan_step", { step: "1" });
  await project.machine.start("/bin/rm", [project.resolve("a")]).done;
  expect(await endTurn()).toContain("`test -f a` failed");
  project.write({ a: "" });
  await call("plan_step", { step: "1" });
  expect(await endTurn()).toBeUndefined();
  expect(notices).toEqual(["The plan site is complete: 4 steps, 1 verified by a check."]);
  expect(await start("site")).toContain("already complete");
});

test("a blocked step ends the work, and another session takes it up with the notes", async () => {
  const project = await withPlan();
  const first = drive(project);
  await first.start();
  await first.call("plan_step", { step: "2", note: "b uses tabs" });
  await first.call("plan_step", { step: "1", blocked: "no phone" });
  expect(await first.endTurn()).toBeUndefined();
  expect(first.notices.join("\n")).toMatch(/\/start-work site\n.*3 steps of the plan site \(blocked: 1\)/);
  await expect(first.call("plan_step", { step: "3" })).rejects.toThrow("Only the user");

  const second = drive(project);
  expect(await second.start()).toMatch(/1 of 4 steps.*Ready now:\n- 1\..*Step 2: b uses tabs.*no phone/s);
  expect(await second.belay.onCompaction(second.session)).toMatch(/site\.md.*1 of 4 steps.*b uses tabs/s);
  expect(JSON.parse((await project.belay(["boulder", "--json"])).stdout)).toEqual([
    { name: "site", file: FILE, status: "active", done: 1, total: 4 },
  ]);
});

test("takes up the incumbent's active plan as a copy, once its checks are trusted", async () => {
  const begun = PLAN.replace("[ ] 2.", "[x] 2.");
  const project = tempProject({
    ".omo/plans/site.md": begun,
    ".sisyphus/plans/other.md": "- [ ] one",
    ".omo/notepads/site/learnings.md": "Use the old API.",
    ".omo/boulder.json": {
      schema_version: 2,
      active_work_id: "w",
      works: { w: { active_plan: "C:\\old\\.omo\\plans\\site.md", status: "active" } },
    },
  });
  await project.commit();
  const { start, call, permits, belay } = drive(project);
  expect(await start()).toContain("belay trust");
  expect(existsSync(project.resolve(FILE))).toBe(false);
  expect((await project.belay(["trust", "--yes"])).stdout).toMatch(/plan checks in .*\n {2}test -f a\n/);
  expect(await start()).toMatch(/1 of 4 steps.*Use the old API/s);
  project.write({ a: "" });
  await call("plan_step", { step: "1" });
  expect(permits.filter(({ kind }) => kind === "shell")).toEqual([]);
  expect([project.read(".omo/plans/site.md"), project.read(FILE)]).toEqual([begun, begun.replace("[ ] 1.", "[x] 1.")]);
  expect(await start()).toContain("2 of 4 steps");

  project.write({ [FILE]: PLAN.replace("test -f a", "touch unasked"), "~/private.md": "- [ ] secret" });
  expect(await start("site")).toContain("belay trust");
  symlinkSync(project.resolve("~/private.md"), project.resolve(".belay/plans/link.md"));
  expect(await start("link")).toContain("outside the repository");
  expect(new Plans(belay).overview().map(({ name }) => name)).toEqual(["link", "site", "other"]);
});

test("on a host that alone may run the model's commands, its shell gives the evidence", async () => {
  const project = await withPlan("- [ ] Write a\n  Check: `touch ran`\n");
  const { start, call, endTurn, belay, session, notices } = drive(project, { can: { act: false } });
  const ran = (exitCode) =>
    belay.calls.after(
      session,
      { id: "sh", name: "Bash", kind: "shell", args: {}, paths: [], command: "touch ran", exitCode },
      "",
    );
  await start();
  await ran(1);
  expect(await call("plan_step", { step: "1" })).toContain("Run exactly `touch ran`");
  await ran(0);
  expect(await call("plan_step", { step: "1" })).toContain("Step 1 is done");
  expect(await endTurn()).toBeUndefined();
  expect([notices[0], existsSync(project.resolve("ran"))]).toEqual([expect.stringContaining("complete"), false]);
});

test("--worktree moves the checks there, and an unknown flag or name is refused", async () => {
  const project = await withPlan();
  const { start, call } = drive(project);
  expect(await start("--shipit")).toMatch(/^Usage/);
  expect(await start("sight")).toContain('Did you mean "site"?');
  expect(await start("site --worktree ../tree --make-pr")).toMatch(/All work happens in .*tree\..*pull request/s);
  project.write({ "../tree/a": "" });
  expect(await call("plan_step", { step: "1" })).toContain("Step 1 is done");
});

test("a run's report counts a plan as verified only if a check was seen to fail first", async () => {
  for (const failsFirst of [true, false]) {
    const project = await withPlan("- [ ] Write a (check: `test -f a`)");
    const { start, call, endTurn, belay, session } = drive(project);
    await start();
    if (failsFirst) await call("plan_step", { step: "1" });
    project.write({ a: "" });
    await call("plan_step", { step: "1" });
    await endTurn();
    belay.journal.add(session, "changes", { files: [{ path: "a.test.js" }], omitted: 0 });
    const report = reportOnPlan(belay, session.id, belay.journal.read(session.id));
    expect(report).toMatchObject({ verified: failsFirst, changedCheckFiles: ["a.test.js"] });
  }
});

test("a box with another tool's mark is a step, and every command that leads a check counts", async () => {
  const project = await withPlan("- [-] a\n  Check: `true` && `false`\n- [✅] b\n- [ x ] c\n- [/] d\n- [1](link)\n");
  const { start, call } = drive(project);
  expect(await start()).toContain("2 of 4 steps");
  expect(await call("plan_step", { step: 1 })).toContain("`false` failed");
  await call("plan_step", { step: 2, blocked: "no" });
  expect(project.read(FILE)).toContain("\n- [~] b\n");
});

test("resuming a plan names the checks that have left it", async () => {
  const { start, rewrite, notices } = drive(await withPlan());
  await start();
  await rewrite((text) => text.replace("test -f a", "true"));
  await start();
  expect(notices).toEqual(["The plan no longer has these checks: test -f a"]);
});
