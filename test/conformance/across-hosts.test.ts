import { dirname, join } from "node:path";
import { expect } from "vitest";
import { viaGateway } from "../harness/calls.ts";
import { hostNamed } from "../harness/hosts.ts";
import { onEachHost } from "../harness/world.ts";

const done = { text: "Done." };

/** Adds another host to the machine, and gives a function that runs a command of Belay's on it with a script. */
async function alsoOn(world, name) {
  const host = hostNamed(name);
  world.machine.env.PATH += `:${dirname(host.program())}`;
  host.configure(world, {});
  await world.belay(["install", "--host", host.driver, "--yes", "--trust-hooks"]);
  return async (args, script) => {
    world.model.translate = host.translate;
    world.model.requests.length = 0;
    world.model.script(...script(host));
    return JSON.parse((await world.belay([...args, "--json", "--host", host.driver])).stdout);
  };
}

onEachHost(
  (scenario) => {
    scenario(
      "a goal begun in OpenCode goes on in Codex and ends in Claude Code, and so does a plan",
      async (world) => {
        const [codex, claude] = [await alsoOn(world, "codex"), await alsoOn(world, "claude")];
        const propose = viaGateway("update_goal", {
          criteria: [{ description: "one", command: "touch ran; test -f one" }],
        });
        const giveUp = [viaGateway("update_goal", { blocked: "tired" }), done];
        world.model.script(propose, ...giveUp);
        const begun = (await world.startRun(["--check", "test -f two", "make both files"]).done).result;
        await world.sh("rm ran");

        const middle = await codex(["goal", "resume"], (host) => [host.shell("touch one"), done, ...giveUp]);
        expect(world.model.requests[0].news).toMatch(/another session.*make both files/s);
        expect([middle.success, middle.sessionId === begun.sessionId]).toEqual([false, false]);
        // OpenCode's rules approved the model's check, and Codex's have not.
        expect(world.exists("ran")).toBe(false);

        const check = "touch ran; test -f one";
        const ended = await claude(["goal", "resume"], (host) => [host.shell("touch two"), host.shell(check), done]);
        expect(ended).toMatchObject({ verified: true, checks: [{ passedBefore: false }, { passedBefore: false }] });
        expect(ended.changedFiles).toEqual(expect.arrayContaining(["one", "two"]));

        const file = join(world.project, ".belay/plans/work.md");
        world.write({ [file]: "- [ ] 1. First\n  - Check: `test -f one`\n- [ ] 2. Second\n" });
        const first = viaGateway("plan_step", { step: "1", note: "NOTE FROM CODEX" });
        expect((await codex(["run", "/start-work"], () => [first, done])).success).toBe(false);
        const second = (host) => [viaGateway("plan_step", { step: "2" }), host.shell("test -f one"), done];
        expect((await claude(["run", "/start-work"], second)).success).toBe(true);
        expect(world.model.requests[0].news).toMatch(/1 of 2 steps.*NOTE FROM CODEX/s);
      },
      { alone: true },
    );
  },
  ["opencode-2"],
);
