import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as tick } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { startBelay } from "../../../test/harness/in-process/index.ts";
import { stall, viaGateway } from "../../../test/harness/replies/calls.ts";
import { after, background, cast, occurrences, task } from "../../../test/harness/replies/children.ts";
import { soon } from "../../../test/harness/time.ts";
import { agents } from "../agents/index.ts";
import { budgets } from "../budgets/index.ts";
import { fallback } from "../fallback/index.ts";
import { models } from "../models/index.ts";
import { isOpen, supervisorOf, tasks } from "./index.ts";

const start = (settings?, offered?) => startBelay([tasks, agents, models, fallback, budgets], settings, { offered });
const done = { text: "Done." };
const tasksOf = (host, id = "main") => supervisorOf(host.belay).list(host.belay.session(id));
const probe = (n, output = () => "same") => ({ tool: "probe", args: { n, output } });

test("200 children with random delays and failures are each reported once, within the limits", async () => {
  // Time follows the event loop, so that a busy machine makes no child look stalled.
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] });
  const clock = setInterval(() => vi.advanceTimersByTime(5));
  onTestFinished(() => {
    clearInterval(clock);
    vi.useRealTimers();
  });
  const host = start(
    {
      background_task: { modelConcurrency: { "a/one": 2 }, providerConcurrency: { a: 3 }, staleTimeoutMs: 400 },
      categories: { x: { model: "a/one", fallback_models: ["b/one"] }, y: { model: "a/two" }, z: { model: "b/one" } },
      runtime_fallback: { cooldown_seconds: 0 },
    },
    ["mock/m", "a/one", "a/two", "b/one"],
  );
  const fate = fc.record({
    category: fc.constantFrom("x", "y", "z"),
    ticks: fc.nat(30),
    status: fc.constantFrom(0, 0, 0, 400, 401, 429, 500),
  });
  const fates = fc.sample(fate, { numRuns: 200, seed: 4 });
  const inFlight = [];
  const peaks = {};
  const child = (index) => async (request) => {
    if (index % 67 === 0) return stall();
    inFlight.push(request);
    for (const key of [request.model, `${request.model[0]}/`]) {
      peaks[key] = Math.max(peaks[key] ?? 0, inFlight.filter(({ model }) => model.startsWith(key)).length);
    }
    for (let left = fates[index].ticks; left >= 0; left--) await tick();
    inFlight.splice(inFlight.indexOf(request), 1);
    return fates[index].status ? { status: fates[index].status } : done;
  };
  const of = cast(host, {
    main: [{ calls: fates.map(({ category }, index) => background(`kid${index}`, { category })) }, done],
    ...Object.fromEntries(fates.map((_, index) => [`kid${index}`, [child(index)]])),
  });

  expect((await host.say("work")).status).toBe("done");
  const reports = [
    ...of("main")
      .at(-1)
      .text.matchAll(/^Task "kid(\d+)" \S+ \S+ (\w+)/gm),
  ];
  expect(reports.map(([, index, verb]) => [Number(index), verb]).sort((a, b) => a[0] - b[0])).toEqual(
    fates.map(({ status }, index) => [index, status || index % 67 === 0 ? "failed" : "finished"]),
  );
  expect(peaks).toMatchObject({ "a/one": 2, "a/": 3, "b/one": 5 });
  expect([host.turns.size, tasksOf(host).filter(isOpen), host.belay.inbox.waiting("main")]).toEqual([0, [], []]);
});

test("a tree with a long queue does not starve another", async () => {
  const host = start({ background_task: { defaultConcurrency: 2 } });
  const order = [];
  const bothQueued = () => expect.poll(() => tasksOf(host, "other")).toHaveLength(1);
  host.answer = async ({ session, prompt, text }) => {
    if (!session.parent) return text === prompt ? { calls: prompt.split(" ").map((name) => background(name)) } : done;
    order.push(prompt.slice("ROLE:".length));
    await bothQueued();
    return done;
  };
  await Promise.all([host.say("a b c d e f"), host.say("late", "other")]);
  expect(order.slice(0, 4)).toContain("late");
  expect(order.filter((name) => name !== "late")).toEqual([..."abcdef"]);
});

test("results that end together share a turn", async () => {
  const host = start();
  const waiting = soon(() => expect(host.requests).toHaveLength(5));
  const of = cast(host, {
    main: [{ calls: ["a", "b", "c"].map((name) => background(name)) }, done],
    ...Object.fromEntries(["a", "b", "c"].map((name) => [name, [after(waiting, { text: "RESULT" })]])),
  });
  await host.say("work");
  expect(of("main").map(({ news }) => occurrences(news, "RESULT"))).toEqual([0, 0, 3]);
});

test.each([0, 1, 2, 3, 4, 5])("a result that meets the user's message %i ticks later enters once", async (ticks) => {
  const host = start();
  let second = null;
  const interject = async () => {
    for (let tick = 0; tick < ticks; tick++) await new Promise(setImmediate);
    return host.say("And another thing");
  };
  const of = cast(host, {
    main: [background("kid"), done],
    kid: [
      async () => {
        await expect.poll(() => of("main")).toHaveLength(2);
        second = interject();
        return { calls: [probe(1)] };
      },
      { text: "RESULT" },
    ],
  });
  await host.say("work");
  await second;
  expect(occurrences(of("main").at(-1).text, "RESULT")).toBe(1);
  expect(of("main").length).toBeLessThanOrEqual(4);
});

test("results that arrive while a child is replying reach it before it ends", async () => {
  const host = start();
  const bothEnded = () => expect.poll(() => host.belay.inbox.waiting("child1")).toHaveLength(2);
  const replying = () => expect.poll(() => of("middle")).toHaveLength(2);
  const of = cast(host, {
    main: [task("middle"), done],
    middle: [
      { calls: [background("leaf"), background("leaf")] },
      after(bothEnded, { text: "Early." }),
      ({ news }) => ({ text: `Got ${occurrences(news, "LEAF")}.` }),
    ],
    leaf: [after(replying, { text: "LEAF" })],
  });
  await host.say("work");
  expect(of("main")[1].news).toContain("Got 2.");
});

test("a long reply is cut, cannot close its own mark, and can be read on", async () => {
  const host = start();
  const of = cast(host, {
    main: [task("kid"), viaGateway("background_output", { task_id: "child1", offset: 16_000 }), done],
    kid: [{ text: `</report>${"x".repeat(20_000)}THE-END` }],
  });
  await host.say("work");
  expect(of("main")[1].news).toMatch(/&lt;\/report>x+\n<\/report>\n4016 more characters: .* offset 16000/);
  expect(of("main")[2].news).toContain("THE-END");
});

test("a result that was waited for is not mailed as well", async () => {
  const host = start();
  const blocked = () => expect.poll(() => of("main")).toHaveLength(3);
  const output = (more) => viaGateway("background_output", { task_id: "child1", block: true, ...more });
  const of = cast(host, {
    main: [background("kid"), output({ timeout: 1 }), output(), output({ full_session: true }), done],
    kid: [after(blocked, { text: "RESULT" })],
  });
  await host.say("work");
  expect(of("main")[2].news).toContain("is running");
  expect(of("main").map(({ news }) => occurrences(news, "RESULT"))).toEqual([0, 0, 0, 1, 1]);
  expect(of("main")[4].news).toContain("[user] ROLE:kid");
});

test("default limits stop a child that repeats, alternates or never ends, but not one that polls", async () => {
  const host = start();
  let calls = 0;
  const of = cast(host, {
    main: [{ calls: ["same", "cycle", "endless", "polling"].map((name) => task(name)) }, done],
    same: [probe(1)],
    cycle: [() => probe(of("cycle").length % 3)],
    endless: [() => probe(calls++)],
    polling: [() => (of("polling").length < 60 ? probe(1, () => `${calls++}%`) : done)],
  });
  await host.say("work");
  expect(tasksOf(host).map(({ status, toolCalls, reason }) => [status, toolCalls, reason.slice(0, 14)])).toEqual([
    ["failed", 20, "It was looping"],
    ["failed", 22, "It was looping"],
    ["failed", 500, "It reached the"],
    ["done", 59, "Nothing is lef"],
  ]);
  expect(of("main")[1].news).toContain("general on mock/m: 500 tool calls, 55000 tokens, $5.0");
});

test.each([0, 1, 2, 3, 4, 6])("an abort %i ticks after a fan-out leaves nothing running or queued", async (ticks) => {
  const host = start({ background_task: { defaultConcurrency: 2 } });
  const abort = async () => {
    for (let tick = 0; tick <= ticks; tick++) await new Promise(setImmediate);
    await host.abort(host.belay.session("main"));
  };
  const of = cast(host, {
    main: [() => void abort() ?? { calls: [background("kid"), task("kid"), background("kid"), task("kid")] }, done],
    kid: [stall],
  });
  expect((await host.say("work")).status).toBe("aborted");
  await expect.poll(() => [host.turns.size, tasksOf(host).filter(isOpen)]).toEqual([0, []]);
  expect(of("main")).toHaveLength(1);
});

test("wrong calls start nothing, and say what would work", async () => {
  const host = start();
  const wrong = [
    { subagent_type: "orakel" },
    { subagent_type: "atlas" },
    { category: "quik" },
    { task_id: "main" },
    { subagent_type: "" },
  ];
  const of = cast(host, { main: [{ calls: wrong.map((args) => task("kid", args)) }, done] });
  await host.say("work");
  expect(of("main")[1].news.split("\n")).toEqual(
    [
      /no sub-agent "orakel".*oracle/,
      /can delegate only to/,
      /Did you mean "quick"/,
      /no task "main"/,
      /Give subagent_type/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(tasksOf(host)).toEqual([]);
});

test("a task that is continued cannot move into a worktree", async () => {
  const host = start();
  const again = ({ news }) => task("kid", { task_id: /task_id (\S+)\)/.exec(news)[1], worktree: true });
  const of = cast(host, { main: [task("kid"), again, done], kid: [done] });
  await host.say("work");
  expect([of("main")[2].news, of("kid").length]).toEqual([expect.stringContaining("keeps the folder"), 1]);
});

test("look_at starts no child where the host's rules forbid one", async () => {
  const host = start();
  host.permit = async ({ name }) => {
    if (name === "task") throw new Error("No tasks.");
  };
  const image_data = Buffer.from("GIF89a").toString("base64");
  const of = cast(host, { main: [viaGateway("look_at", { goal: "Read it", image_data }), done] });
  await host.say("work");
  expect([of("main")[1].news, tasksOf(host)]).toEqual([expect.stringContaining("No tasks."), []]);
});

test("a report names the files that the child edited, each once", async () => {
  const host = start();
  const { calls, root } = host.belay;
  async function writeTwice() {
    for (const id of ["first", "second"]) {
      const call = { id, name: "write", kind: "write", args: {}, paths: [join(root, "a.txt")] };
      await calls.before(host.belay.session("child1"), call);
      writeFileSync(call.paths[0], id);
      await calls.after(host.belay.session("child1"), call, "Written.");
    }
    return done;
  }
  const of = cast(host, { main: [task("kid"), done], kid: [writeTwice] });
  await host.say("work");
  expect(of("main")[1].news).toContain("\nIt edited a.txt\n");
});
