import { expect } from "vitest";
import { onEachHost } from "../harness/real-hosts/world.ts";
import { stall, todos } from "../harness/replies/calls.ts";

const pause = { text: "I did a step." };
const twoOpen = todos({ first: "in_progress", second: "pending" });
const fiveTodos = [0, 1, 2, 3, 4, 5].flatMap((finished) => [
  todos(Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`step ${n}`, n <= finished ? "completed" : "pending"]))),
  pause,
]);

onEachHost((scenario, host) => {
  scenario("takes an instant model through five todos, and each request extends the last", async (world) => {
    world.model.script(...fiveTodos);
    const chat = await world.chat();
    expect((await chat.say("work")).status).toBe("done");
    const { requests } = world.model;
    expect(requests).toHaveLength(12);
    expect(requests[10].news).toMatch(/still open:\n- \[pending\] step 5\n/);
    for (const [index, { body }] of requests.slice(1).entries()) {
      const before = requests[index].body;
      expect(body.tools).toEqual(before.tools);
      expect(body.messages.slice(0, before.messages.length)).toEqual(before.messages);
    }
  });

  scenario("continues under the host's own one-shot run", async (world) => {
    world.model.script(...fiveTodos.map((step) => ({ text: "Next.", ...step })));
    const args = ["run", ...(host.name === "opencode-2" ? ["--standalone"] : []), "do the work"];
    const { code } = await world.machine.start(host.program(), args, { cwd: world.project }).done;
    expect([code, world.model.requests.length]).toEqual([0, 12]);
    expect(world.model.requests.map(({ news }) => news.includes("still open"))).toEqual(
      fiveTodos.map((_, index) => index > 0 && index % 2 === 0),
    );
  });

  scenario("stops after three rounds of flipped statuses, and says what blocks it", async (world) => {
    let round = 0;
    const flip = () => todos({ "test on a phone": round++ % 2 ? "pending" : "in_progress" });
    world.model.script(({ body }) =>
      body.messages.at(-1).role === "tool" ? { text: "I need a real phone." } : flip(),
    );
    const outcome = await (await world.chat()).say("work");
    expect(outcome.reason).toMatch(/^No progress in 3 rounds: 1 open todo.*I need a real phone/);
    expect(world.model.requests).toHaveLength(8);
  });

  scenario("counts a changed tree as progress", async (world) => {
    const rounds = [1, 2, 3, 4].flatMap((n) => [host.shell(`echo ${n} > work.txt`), pause]);
    world.model.script(twoOpen, pause, ...rounds, todos({ first: "completed", second: "cancelled" }), pause);
    expect((await (await world.chat()).say("work")).status).toBe("done");
  });

  scenario("waits for the answer to a closing question, then goes on", async (world) => {
    world.model.script(twoOpen, { text: "Which database should I use?\n1. SQLite\n2. Postgres" }, pause);
    const chat = await world.chat();
    expect((await chat.say("work")).status).toBe("asked");
    expect(world.model.requests).toHaveLength(2);
    expect((await chat.say("SQLite")).status).toBe("unfinished");
  });

  scenario("does not go past a dismissed question", async (world) => {
    const options = [
      { label: "A", description: "a" },
      { label: "B", description: "b" },
    ];
    world.model.script(
      twoOpen,
      { tool: "question", args: { questions: [{ question: "Which?", header: "Pick", options }] } },
      pause,
    );
    const chat = await world.chat();
    const outcome = chat.say("work");
    await (await chat.prompted("question")).dismiss();
    expect((await outcome).status).toBe("refused");
    expect(world.model.requests.some(({ news }) => news.includes("still open"))).toBe(false);
  });

  scenario("does not go past a rejected permission", async (world) => {
    world.configureHost({ permission: { bash: "ask" } });
    world.model.script(twoOpen, host.shell("touch x"), pause);
    const chat = await world.chat();
    const outcome = chat.say("work");
    await (await chat.prompted("permission")).answer(false);
    expect((await outcome).status).toBe("refused");
    expect(world.model.requests).toHaveLength(2);
  });

  scenario("does not go past an abort", async (world) => {
    world.model.script(twoOpen, stall, todos({}), pause);
    const chat = await world.chat();
    await chat.send("work");
    await world.model.request(1);
    expect((await chat.abort()).status).toBe("aborted");
    expect((await chat.say("never mind")).status).toBe("done");
    expect(world.model.requests[2].news).toContain("never mind");
    expect(world.model.requests.at(-1).text).not.toContain("still open");
  });

  scenario("leaves the host's planning agent alone", async (world) => {
    world.model.script(twoOpen, pause);
    expect((await (await world.chat()).say("plan it", { agent: "plan" })).status).toBe("done");
    expect(world.model.requests).toHaveLength(2);
    expect(world.model.requests[0].text).not.toContain("Sisyphus");
  });

  scenario("/stop-continuation holds until the work is started again", async (world) => {
    world.model.script(twoOpen, { text: "Go on?" }, pause, twoOpen, pause);
    const chat = await world.chat();
    await chat.say("work");
    await chat.command("stop-continuation", "", { until: "notice" });
    expect((await chat.say("what time is it")).status).toBe("done");
    expect(world.model.requests).toHaveLength(3);
    expect(world.model.requests[2].news).toContain("what time is it");
    expect((await chat.say("start again")).status).toBe("unfinished");
  });

  scenario("/stop-continuation in the middle of a turn lets it end there", async (world) => {
    const chat = await world.chat();
    world.model.script(twoOpen, async () => {
      const noticed = chat.next("notice");
      chat.command("stop-continuation").catch(() => {});
      await noticed;
      return pause;
    });
    expect((await chat.say("work")).reason).toBe("Continuation was stopped.");
    expect(world.model.requests).toHaveLength(2);
  });

  scenario("obeys disabled_hooks in the incumbent's file, and disabled_tools", async (world) => {
    world.write({ "~/.omo/omo.jsonc": { "[opencode]": { disabled_hooks: ["todo-continuation-enforcer"] } } });
    world.configure({ disabled_tools: ["webfetch"], disabled_hoks: [] });
    world.model.script(twoOpen, pause);
    const chat = await world.chat();
    expect((await chat.say("work")).status).toBe("done");
    expect(world.model.requests[0].tools).not.toContain("webfetch");
    expect(chat.journal().find(({ type }) => type === "notice").data.text).toMatch(/belay.jsonc:1: .*"disabled_hooks"/);
  });
});
