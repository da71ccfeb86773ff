import { expect } from "vitest";
import { onEachHost } from "../harness/real-hosts/world.ts";
import { stall, viaGateway } from "../harness/replies/calls.ts";

const done = { text: "Done." };
const LOOP = '--check "test -f made" make the file';
const propose = (command, more = {}) =>
  viaGateway("update_goal", { criteria: [{ description: "it works", command, ...more }] });

onEachHost((scenario, host) => {
  const make = host.shell("touch made");
  const status = async (world) => JSON.parse((await world.belay(["goal", "status", "--json"])).stdout);

  scenario("/ulw-loop works until its check passes, and the ledger keeps each result", async (world) => {
    world.model.script(done, make, done);
    const chat = await world.chat();
    expect((await chat.command("ulw-loop", `${LOOP} !\`touch injected\``)).status).toBe("done");
    expect(await status(world)).toMatchObject({ status: "complete", verified: true, changedFiles: ["made"] });
    const ledger = chat.journal().filter(({ type }) => type === "check");
    expect(ledger.map(({ data }) => data.exitCode)).toEqual([1, 0]);
    expect(ledger[0].data.tree).not.toBe(ledger[1].data.tree);

    await chat.say("thanks");
    expect(world.model.requests).toHaveLength(4);
  });

  scenario("ulw starts a goal in under 2 KB, and a bare claim does not close it", async (world) => {
    const chat = await world.chat();
    await chat.say("what does `ulw` do in src/ulw.ts");
    expect(world.model.requests[0].text).toContain("You are Sisyphus");
    expect(world.model.requests[0].news).not.toContain("<belay>");

    expect((await chat.say("ULW add a flag")).reason).toContain("the goal has seen no work");
    expect(world.model.requests[1].news).toContain("Ultrawork");
    expect(Buffer.byteLength(world.model.requests[1].news)).toBeLessThan(2000);
    expect(world.model.requests).toHaveLength(5);
  });

  scenario.withPi("a model's check verifies only if it was seen to fail", async (world) => {
    world.model.script(propose("true"), make, done);
    expect((await world.run(["ulw make it"])).result).toMatchObject({
      success: true,
      verified: false,
      checks: [{ author: "model", passedBefore: true, verifies: false }],
    });
    world.model.script(propose("test -f other"), done, host.shell("touch other"), done);
    expect((await world.run(["ulw make it"])).result).toMatchObject({
      verified: true,
      checks: [{ passedBefore: false }],
    });
  });

  scenario("a criterion without a command is unverified, and the user's check cannot be rewritten", async (world) => {
    world.model.script(propose("true", { number: 1 }), propose(undefined), make, done);
    const { result } = await world.run(["--check", "test -f made", "make it"]);
    expect(world.model.requests[1].news).toContain("is the user's and cannot be changed");
    expect(result).toMatchObject({
      success: true,
      verified: false,
      unverified: ["it works"],
      checks: [{ command: "test -f made" }],
    });
  });

  scenario("a model's check passes the host's shell rules, command by command", async (world) => {
    world.configureHost({ permission: { bash: { "*": "allow", "touch *": "deny", "mkdir *": "ask" } } });
    world.model.script(propose('true && echo "$(touch denied)"'), propose("mkdir asked"), done);
    const { result } = await world.run(["ulw go"]);
    expect([world.exists("denied"), world.exists("asked")]).toEqual([false, false]);
    expect(result).toMatchObject({ success: false, checks: [], refused: [expect.stringContaining("mkdir asked")] });
  });

  scenario("a blocked model stops the goal with its reason", async (world) => {
    world.model.script(viaGateway("update_goal", { blocked: "no API key" }), done);
    const { result } = await world.run(["--check", "false", "make it"]);
    expect(result).toMatchObject({ success: false, reason: expect.stringContaining("no API key") });
  });

  scenario("config checks run only within a goal", async (world) => {
    world.configure({ checks: ["touch ran"] });
    const chat = await world.chat();
    await chat.say("hello");
    expect(world.exists("ran")).toBe(false);
    await chat.command("ulw-loop", "tidy up");
    expect(world.exists("ran")).toBe(true);
  });

  scenario("untrusted checks keep a goal from completing", async (world) => {
    world.write({ ".belay/belay.jsonc": { checks: ["touch ran"] } });
    world.model.script(make, done);
    expect((await (await world.chat()).command("ulw-loop", LOOP)).reason).toContain("belay trust");
    expect(world.exists("ran")).toBe(false);
  });

  scenario.withPi("an abort pauses the goal, which resumes when asked and not before", async (world) => {
    world.model.script(stall, done, done, make, done);
    const chat = await world.chat();
    const started = chat.command("ulw-loop", LOOP);
    await world.model.request(0);
    await chat.abort();
    await started;
    expect((await chat.say("unrelated")).status).toBe("done");
    expect([world.model.requests.length, (await status(world)).status]).toEqual([2, "paused"]);

    const settled = chat.next("settled");
    expect((await world.belay(["goal", "resume"])).code).toBe(0);
    await settled;
    expect(await status(world)).toMatchObject({ status: "complete", verified: true });
  });

  scenario.withPi("an abort ends a running check", async (world) => {
    world.model.script(make, done);
    const chat = await world.chat();
    const checking = () => world.machine.running(/^sleep 607/);
    const started = chat.command("ulw-loop", "--check 'test -f made && sleep 607' go");
    await expect.poll(checking).toHaveLength(1);
    expect((await chat.abort()).status).toBe("aborted");
    await started;
    await expect.poll(checking).toEqual([]);
    expect(world.model.requests).toHaveLength(2);
  });

  for (const [action, expected] of [
    ["pause", "paused"],
    ["cancel", "cancelled"],
  ]) {
    scenario(`belay goal ${action} ends a run's continuation`, async (world) => {
      world.model.script(() => world.belay(["goal", action]).then(() => done));
      const { code, result } = await world.run(["--check", "false", "work"]);
      expect([code, result.reason, world.model.requests.length]).toEqual([1, `The goal is ${expected}.`, 1]);
    });
  }

  scenario("a goal survives a summary that leaves it out", async (world) => {
    world.model.aside = { text: "## Objective\nSomething.\n## Work State\nSome work.\n## Next Move\nGo on." };
    world.model.script({ ...host.shell("true"), inputTokens: 199_000 }, done, make, done);
    const { result } = await world.run(["--check", "test -f made", "make the file"]);
    expect(world.model.asides).toHaveLength(1);
    expect(world.model.requests[1].text).toContain("Some work");
    expect(world.model.requests[1].text).toMatch(/Goal: make the file.*test -f made/s);
    expect(world.model.requests[1].text.split("Goal: make the file")).toHaveLength(2);
    expect(result.verified).toBe(true);
  });

  scenario(
    "after kill -9 of the host, an unrelated prompt does not resume the goal",
    async (world) => {
      world.model.script(stall, done, done, make, done);
      const first = await world.chat();
      first.command("ulw-loop", LOOP).catch(() => {});
      await world.model.request(0);
      await world.desk.killServer();

      const chat = await world.chat(first.id);
      await chat.say("unrelated");
      expect((await status(world)).status).toBe("paused");
      expect(world.model.requests.at(-1).text).not.toContain("not done");
      await chat.command(host.name === "opencode-1" ? "goal" : "ulw-loop", "resume");
      expect((await status(world)).verified).toBe(true);
    },
    { alone: true },
  );
});
