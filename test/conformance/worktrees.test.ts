import { expect } from "vitest";
import { OPENCODES } from "../harness/real-hosts/hosts.ts";
import { onEachHost } from "../harness/real-hosts/world.ts";
import { stall } from "../harness/replies/calls.ts";
import { after, cast, task } from "../harness/replies/children.ts";
import { soon } from "../harness/time.ts";

onEachHost(
  (scenario, host) => {
    // Pi has no permission rules, and no grep tool by default.
    const isOpenCode = OPENCODES.includes(host.name);
    const edit = (path, oldString, newString) => ({
      tool: "edit",
      args: { [host.fileArgument]: path, oldString, newString },
    });

    scenario("two children change one line in their worktrees, and both changes land", async (world) => {
      if (isOpenCode)
        world.configureHost({ permission: { edit: { "*": "allow", "locked/*": "deny" }, external_directory: "deny" } });
      await world.commit({ "list.txt": "fruit\n", "locked/a.txt": "" });
      world.write({ "draft.txt": "UNCOMMITTED\n" });
      const secondEdited = () => soon(() => expect(of("second").length).toBeGreaterThan(2));
      const firstMerged = () => soon(() => expect(world.read("list.txt")).toContain("apple"));
      const of = cast(world.model, {
        main: [{ calls: [task("first", { worktree: true }), task("second", { worktree: true })] }, { text: "Done." }],
        first: [
          { calls: [host.read("list.txt"), host.shell("pwd; cat draft.txt")] },
          { calls: [edit("list.txt", "fruit", "apple"), host.write(`${world.project}/new.txt`, "NEEDLE\n")] },
          {
            calls: [
              ...(isOpenCode
                ? [{ tool: "grep", args: { pattern: "NEEDLE" } }, host.write("locked/b.txt", "x")]
                : [host.shell("realpath new.txt")]),
            ],
          },
          after(secondEdited, { text: "First done." }),
        ],
        second: [
          host.read("list.txt"),
          edit("list.txt", "fruit", "pear"),
          after(firstMerged, { text: "Second done." }),
          host.shell("cat list.txt; printf 'apple\\npear\\n' > list.txt"),
          { text: "Resolved." },
        ],
      });
      expect((await (await world.chat()).say("work")).status).toBe("done");

      expect(of("first")[1].news).toMatch(/belay\/worktrees\/project-\w+\nUNCOMMITTED/);
      expect(of("first")[3].news).toMatch(/worktrees\/project-\w+\/new\.txt/);
      expect(of("second")[3].news).toContain("conflicts in: list.txt");
      expect(of("second")[4].news).toMatch(/<<<<<<<.*pear.*apple/s);
      expect(of("main")[1].news).toContain("Merged into the main tree: list.txt, new.txt.");
      expect(world.read("list.txt")).toBe("apple\npear\n");
      expect(await world.sh("git status --porcelain")).toBe(" M list.txt\n?? draft.txt\n?? new.txt\n");
      await soon(async () => expect(await world.sh("git worktree list | wc -l")).toBe("1\n"));
    });
  },
  [...OPENCODES, "pi"],
);

onEachHost((scenario, host) => {
  scenario("of three attempts, the one that passes is kept and the others are stopped", async (world) => {
    world.configureHost({}, ["m", "wrong", "right", "slow"]);
    world.configure({ worktrees: { attempt_models: ["mock/wrong", "mock/right", "mock/slow"] } });
    await world.commit({ answer: "none\n" });
    const steps = {
      wrong: [host.shell("echo 41 > answer")],
      right: [
        after(() => soon(() => expect(othersStalled()).toBe(true)), host.shell("echo 42 > answer")),
        { text: "Done." },
      ],
      slow: [],
    };
    const asked = (model) => world.model.requests.filter(({ body }) => body.model === model).length;
    const othersStalled = () => asked("wrong") > 1 && asked("slow") > 0;
    world.model.script(({ body }) => {
      const step = steps[body.model].shift() ?? stall;
      return typeof step === "function" ? step() : step;
    });
    const { code, result } = await world.run(["--attempts", "3", "--check", "grep -q 42 answer", "find the answer"]);

    expect(result).toMatchObject({
      verified: true,
      attempts: [
        { model: "mock/wrong", success: false, reason: "Stopped, since attempt 2 passed first." },
        { model: "mock/right", success: true, worktree: null },
        { model: "mock/slow", success: false, worktree: null },
      ],
    });
    expect([code, world.read("answer"), world.read(`${result.attempts[0].worktree}/answer`)]).toEqual([
      0,
      "42\n",
      "41\n",
    ]);
  });
});
