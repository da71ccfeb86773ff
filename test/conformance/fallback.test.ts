import { expect } from "vitest";
import { onEachHost } from "../harness/real-hosts/world.ts";
import { stall } from "../harness/replies/calls.ts";
import { cast, occurrences, task } from "../harness/replies/children.ts";

const modelsAsked = (world) => world.model.requests.map(({ body }) => body.model);
const noticesIn = (chat) => chat.journal().flatMap(({ type, data }) => (type === "notice" ? data.text : []));

function setUp(world, fallbacks, settings = {}, agents = {}) {
  world.configureHost({}, ["m", ...fallbacks]);
  const fallback_models = fallbacks.map((id) => `mock/${id}`);
  world.configure({ agents: { sisyphus: { fallback_models }, ...agents }, ...settings });
}

onEachHost((scenario, host) => {
  scenario.withPi("an unknown model gives way, and a bad request or an abort is no reason to", async (world) => {
    setUp(world, ["b", "c"], {}, { sisyphus: { model: "mock/missing", fallback_models: ["mock/b", "mock/c"] } });
    world.model.script({ text: "Answered." }, { status: 400, text: "Bad request" }, stall);
    const chat = await world.chat();
    expect((await chat.say("one")).reply).toBe("Answered.");
    expect(noticesIn(chat).join("\n")).toMatch(/mock\/missing failed .* goes on with mock\/b/);
    expect(await chat.say("two")).toMatchObject({ status: "failed", reason: expect.stringContaining("Bad request") });
    await Promise.all([chat.send("three"), world.model.request(2)]);
    expect((await chat.abort()).status).toBe("aborted");
    expect(modelsAsked(world)).toEqual(["b", "b", "b"]);
  });

  scenario("a failed model is tried again at the first prompt after its cooldown", async (world) => {
    setUp(world, ["b"], { runtime_fallback: { cooldown_seconds: 0 } });
    world.model.script({ status: 503 }, { text: "Answered." });
    const chat = await world.chat();
    for (const prompt of ["one", "two"]) expect((await chat.say(prompt)).status).toBe("done");
    expect(modelsAsked(world)).toEqual(["m", "b", "m"]);
  });

  scenario("a child whose whole chain is over its limit fails once, after the host's retries", async (world) => {
    const models = { model: "mock/b", fallback_models: ["mock/c"] };
    setUp(world, ["b", "c"], { model_fallback: false, categories: { quick: models } });
    const overLimit =
      (headers) =>
      ({ body }) => ({ status: 429, text: `${body.model} is over its limit`, headers });
    // These headers keep the host's own retries few and short.
    const soon = { "retry-after-ms": "1" };
    const of = cast(world.model, {
      main: [task("kid", { category: "quick" }), { text: "Done." }],
      kid: [overLimit(), overLimit(soon), overLimit({ ...soon, "x-should-retry": "false" })],
    });
    expect((await (await world.chat()).say("work")).status).toBe("done");
    const [first, ...rest] = of("kid").map(({ body }) => body.model);
    expect([first, new Set(rest)]).toEqual(["b", new Set(["c"])]);
    expect(rest.length).toBeGreaterThan(1);
    expect(of("main")).toHaveLength(2);
    expect(of("main")[1].news).toMatch(/No model could answer\.\nmock\/b: .*b is over.*\nmock\/c: .*c is over/);
    expect(world.model.requests.at(-1)).toBe(of("main")[1]);
  });

  scenario.withPi("belay run goes down the chain on 429, 401, 500 and a stall, and repeats nothing", async (world) => {
    setUp(world, ["b", "c", "d", "e"], { runtime_fallback: { timeout_seconds: 3, max_fallback_attempts: 4 } });
    world.model.script(
      host.shell("echo ran >> log; echo TOOL-OUTPUT"),
      { status: 429, text: "Your complimentary allowance has gone for a walk" },
      { status: 401 },
      { status: 500 },
      stall,
      { text: "Answered." },
    );
    const { code, result, stderr } = await world.run(["THE-PROMPT"]);
    expect([code, result.summary]).toEqual([0, "Answered."]);
    expect(modelsAsked(world)).toEqual(["m", "m", "b", "c", "d", "e"]);
    const { text, body } = world.model.requests.at(-1);
    expect([occurrences(text, "THE-PROMPT"), occurrences(text, "TOOL-OUTPUT")]).toEqual([1, 1]);
    expect(body.messages.filter((message) => !message.content?.length && !message.tool_calls)).toEqual([]);
    expect(world.read("log")).toBe("ran\n");
    expect(stderr).toMatch(/mock\/m failed .*allowance.* goes on with mock\/b/);
    expect(stderr).toMatch(/mock\/d failed .*stalled.* goes on with mock\/e/);
  });

  scenario("a full context window is summarised on the same model", async (world) => {
    setUp(world, ["b"]);
    world.model.aside = { text: "## Objective\nSomething.\n## Work State\nSome work.\n## Next Move\nGo on." };
    const overflow = { status: 400, text: "This model's maximum context length is 200000 tokens." };
    world.model.script(host.shell("true"), overflow, { text: "Answered." });
    expect((await (await world.chat()).say("work")).status).toBe("done");
    expect(modelsAsked(world)).toEqual(["m", "m", "m"]);
  });
});
