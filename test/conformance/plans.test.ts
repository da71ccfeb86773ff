import { expect } from "vitest";
import { onEachHost } from "../harness/real-hosts/world.ts";
import { viaGateway } from "../harness/replies/calls.ts";

const FILE = ".belay/plans/site.md";
const PLAN = `## TODOs
- [ ] 1. Write a
  - Check: \`test -f a || { echo a is missing; exit 1; }\`
- [ ] 2. Write b
- [ ] 3. Join them
  - Depends on: 1, 2
`;
const close = (step, note?) => viaGateway("plan_step", { step, note });
const delegate = (prompt) => ({ tool: "task", args: { description: prompt, prompt, category: "quick" } });

onEachHost((scenario, host) => {
  scenario(
    "belay run has atlas carry out a plan through workers, ticking a step only when its check passes",
    async (world) => {
      world.write({ [FILE]: PLAN });
      const atlas = [
        close("1"),
        { text: "All done." },
        { calls: [delegate("WORK a"), delegate("WORK b")] },
        { calls: [close("1", "a is plain text"), close("2")] },
        delegate("WORK c"),
        close("3"),
        { text: "Finished." },
      ];
      const isWork = (name) => (request) => request.news.startsWith(`WORK ${name}`);
      const boxes = [];
      world.model.script(async (request) => {
        if (request.text.includes("You are Atlas")) {
          boxes.push(world.read(FILE).match(/\[x\]/g)?.length ?? 0);
          return atlas.shift();
        }
        const name = /^WORK (\w)/.exec(request.news)?.[1];
        // Neither worker is answered until both have asked.
        await Promise.all([world.model.request(isWork("a")), world.model.request(isWork("b"))]);
        return name ? host.shell(`touch ${name}`) : { text: "Wrote it." };
      });
      const { code, stderr, result } = await world.run(["/start-work site"]);
      expect([code, stderr]).toEqual([0, expect.stringContaining("The plan site is complete: 3 steps, 1 verified")]);
      expect(result).toMatchObject({
        verified: false,
        checks: [{ passed: true }],
        unverified: ["Write b", "Join them"],
      });
      expect(boxes).toEqual([0, 0, 0, 0, 2, 2, 3]);
      const { requests } = world.model;
      expect(requests[0].news).toMatch(/Ready now:\n- 1\. Write a.*\n- 2\. Write b\n<\/belay>/);
      expect(requests[1].news).toMatch(/failed \(exit 1\):\na is missing/);
      expect(requests[2].news).toContain("The plan is not finished");
      expect(requests.find(isWork("c")).news).toContain("Step 1: a is plain text");

      const refused = await world.run(["/start-work nosuch"]);
      expect([refused.code, refused.result.reason]).toEqual([1, expect.stringContaining('no plan "nosuch"')]);
    },
  );

  scenario("after /stop-continuation a plan rests, until /start-work resumes it in a new session", async (world) => {
    world.write({ [FILE]: PLAN });
    world.model.script(
      close("2", "b is short"),
      { text: "Shall I go on?" },
      { text: "Noon." },
      host.shell("touch a"),
      close("1"),
      close("3"),
      { text: "Done." },
    );
    const chat = await world.chat();
    expect((await chat.command("start-work")).status).toBe("asked");
    await chat.command("stop-continuation", "", { until: "command" });
    expect((await chat.say("what time is it")).status).toBe("done");
    expect(world.model.requests).toHaveLength(3);

    expect((await (await world.chat()).command("start-work")).status).toBe("done");
    expect(world.model.requests[3].news).toMatch(/Resume the plan.*1 of 3 steps.*b is short/s);
    expect(world.read(FILE)).toBe(PLAN.replaceAll("[ ]", "[x]"));
  });
});
