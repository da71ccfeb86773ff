import { expect } from "vitest";
import { scriptedProvider } from "../../src/demo/sandbox.ts";
import { onEachHost } from "../harness/real-hosts/world.ts";
import { stall, todos, viaGateway } from "../harness/replies/calls.ts";
import { after, background, cast, occurrences, task } from "../harness/replies/children.ts";
import { soon } from "../harness/time.ts";

const withHelper = { agent: { helper: { mode: "subagent", description: "The user's own", prompt: "Help." } } };
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const idIn = ({ text }, name) => new RegExp(`"${name}" \\(task_id (\\w+)`).exec(text)[1];
const hasMail = (world, chat) => soon(() => expect(world.store.records("mail").list(chat.id)).toHaveLength(1));

onEachHost((scenario, host) => {
  scenario.withPi("a child works through its todos, deaf to keywords, and can be continued", async (world) => {
    world.write({ ".belay/skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidy\n---\nSKILL-BODY" });
    world.configureHost(withHelper);
    const of = cast(world.model, {
      main: [
        task("kid", { prompt: "ROLE:kid ultrawork", subagent_type: "helper", load_skills: ["tidy"] }),
        (request) => task("again", { prompt: "One more thing", task_id: idIn(request, "kid") }),
        { text: "All done." },
      ],
      kid: [
        todos({ a: "pending" }),
        { text: "Half." },
        todos({ a: "completed" }),
        { text: "FIRST" },
        { text: "SECOND" },
      ],
    });
    expect((await (await world.chat()).say("work")).status).toBe("done");

    expect(JSON.stringify(of("main")[0].body.tools)).toContain("helper: The user's own");
    expect(of("main")[0].tools).not.toContain("subagent");
    expect(of("kid")[0].news).toContain("SKILL-BODY");
    expect(of("kid")[0].news).not.toMatch(/goal/i);
    expect(of("kid")[2].news).toContain("still open");
    expect(of("kid")[4].text).toMatch(/FIRST[\s\S]*One more thing/);
    expect(of("main").map(({ news }) => /FIRST|SECOND/.exec(news)?.[0])).toEqual([undefined, "FIRST", "SECOND"]);
    expect(of("main")[1].news).toMatch(/finished\. helper on mock\/m: 2 tool calls, \d+ tokens/);
  });

  scenario.withPi("results reach an idle or busy parent once, and only ever extend its history", async (world) => {
    const chat = await world.chat();
    const mainRequest = (index) => () => world.model.request((request) => of("main")[index] === request);
    const busyEnded = () => hasMail(world, chat).then(() => world.write({ go: "" }));
    const of = cast(world.model, {
      main: [
        { calls: [todos({ merge: "pending" }), background("busy"), background("idle")] },
        () => void busyEnded() ?? host.shell("until test -f go; do sleep 0.02; done"),
        { text: "Waiting." },
        todos({ merge: "completed" }),
        { text: "Merged." },
      ],
      busy: [after(mainRequest(1), { text: "BUSY-RESULT" })],
      idle: [after(mainRequest(2), host.shell("sleep 0.3")), { status: 400, text: "IDLE-ERROR" }],
    });
    expect(await chat.say("work")).toMatchObject({ status: "done", reply: "Merged." });

    const requests = of("main");
    expect(requests).toHaveLength(5);
    expect(requests[2].news).toContain("BUSY-RESULT");
    expect(requests[3].news).toMatch(/"idle" .* failed[\s\S]*IDLE-ERROR/);
    expect(requests[4].text).not.toContain("still open");
    expect(["BUSY-RESULT", "IDLE-ERROR"].map((part) => occurrences(requests[4].text, part))).toEqual([1, 1]);
    for (const [index, { body }] of requests.slice(1).entries()) {
      const before = requests[index].body;
      expect(body.tools).toEqual(before.tools);
      expect(body.messages.slice(0, before.messages.length)).toEqual(before.messages);
    }
  });

  scenario("a child gets its own children's results, though they need its slot", async (world) => {
    world.configureHost(withHelper);
    world.configure({ background_task: { defaultConcurrency: 1 } });
    const of = cast(world.model, {
      main: [task("middle", { subagent_type: "helper" }), { text: "Done." }],
      middle: [
        { calls: [background("left"), background("right")] },
        ({ text }) => ({ text: text.includes("LEFT") && text.includes("RIGHT") ? "BOTH" : "Waiting." }),
      ],
      left: [{ text: "LEFT" }],
      right: [{ text: "RIGHT" }],
    });
    expect((await (await world.chat()).say("work")).status).toBe("done");
    expect(of("main")[1].news).toContain("BOTH");
  });

  scenario("a child is no looser than its parent, and its prompts reach the user", async (world) => {
    const permission = { task: { explore: "deny" }, edit: "deny", bash: { "touch *": "ask" } };
    const loose = { mode: "subagent", description: "Loose", permission: { edit: "allow", bash: "allow" } };
    world.configureHost({ agent: { careful: { mode: "primary", permission }, loose } });
    const of = cast(world.model, {
      main: [task("denied", { subagent_type: "explore" }), task("kid", { subagent_type: "loose" }), { text: "Done." }],
      kid: [host.write("written", "x"), host.shell("touch asked"), { text: "Touched." }],
    });
    const chat = await world.chat();
    const outcome = chat.say("work", { agent: "careful" });
    const prompt = await chat.prompted("permission");
    expect([prompt.prompt.resources, world.exists("asked")]).toEqual([["touch asked"], false]);
    await prompt.answer(true);
    expect((await outcome).status).toBe("done");
    expect([world.exists("written"), world.exists("asked")]).toEqual([false, true]);
    expect(new Set(chat.journal().map(({ session }) => session)).size).toBe(2);
    expect(of("denied")).toEqual([]);
  });

  scenario.withPi("an abort reaches a grandchild, and the next prompt hears of it", async (world) => {
    world.configureHost(withHelper);
    const of = cast(world.model, {
      main: [background("middle", { subagent_type: "helper" }), { text: "Waiting." }],
      middle: [task("leaf")],
      leaf: [host.shell("touch started; sleep 600")],
    });
    const chat = await world.chat();
    await chat.send("work");
    await world.sh("until test -f started; do sleep 0.02; done");
    await world.model.request((request) => of("main")[1] === request);
    expect((await chat.abort()).status).toBe("aborted");
    const settled = chat.journal().filter(({ type }) => type === "settled");
    expect(settled.map(({ data }) => data.status)).toEqual(["aborted", "aborted", "aborted"]);

    await chat.say("What happened?");
    expect(of("main")[2].news).toMatch(/"middle" .* was stopped/);
    expect(["main", "middle", "leaf"].map((role) => of(role).length)).toEqual([3, 1, 1]);
  });

  scenario("a silent child and a looping one are stopped, and a slow tool is not", async (world) => {
    world.configure({ background_task: { staleTimeoutMs: 3000, circuitBreaker: { consecutiveThreshold: 4 } } });
    const of = cast(world.model, {
      main: [{ calls: [task("silent"), task("looping"), task("slow")] }, { text: "Done." }],
      silent: [stall],
      looping: [host.read("opencode.json")],
      slow: [host.shell("sleep 3.3"), { text: "SLOW-RESULT" }],
    });
    await (await world.chat()).say("work");
    const { news } = of("main")[1];
    expect(news).toMatch(/"silent" .* failed.*\nThe model stalled/);
    expect(news).toMatch(/"looping" .* failed\. general on mock\/m: 4 tool calls, \d+ tokens.*\nIt was looping/);
    expect(news).toContain("SLOW-RESULT");
    expect(of("looping")).toHaveLength(4);
  });

  scenario("running tasks outlast a summary that forgets them", async (world) => {
    world.model.aside = { text: "## Objective\nSomething.\n## Work State\nSome work.\n## Next Move\nGo on." };
    const summarised = () => world.model.request((request) => of("main")[1] === request);
    const of = cast(world.model, {
      main: [{ calls: [background("one"), background("two")], inputTokens: 199_000 }, { text: "Waiting." }],
      one: [after(summarised, { text: "RESULT-1" })],
      two: [after(summarised, { text: "RESULT-2" })],
    });
    await (await world.chat()).say("work");
    expect(of("main")[1].text).toContain("Some work");
    for (const name of ["one", "two"]) expect(of("main")[1].text).toMatch(new RegExp(`"${name}" .* is running`));
    expect(["RESULT-1", "RESULT-2"].map((part) => occurrences(of("main").at(-1).text, part))).toEqual([1, 1]);
  });

  scenario("signed thinking goes back as it came, through a continuation and a wake-up", async (world) => {
    const { provider } = scriptedProvider(world.model.url);
    Object.assign(provider.mock, { npm: "@ai-sdk/anthropic" }).models.m.reasoning = true;
    world.configureHost({ provider });
    const steps = [
      todos({ a: "pending" }),
      { text: "Paused." },
      { calls: [todos({ a: "completed" }), background("kid")] },
      { text: "Waiting." },
      { text: "Done." },
    ].map((step, index) => ({ ...step, thinking: { text: `Thought ${index}`, signature: `signature-${index}` } }));
    const waiting = () => world.model.request((request) => of("main")[3] === request);
    const of = cast(world.model, { main: [...steps], kid: [after(waiting, { text: "RESULT" })] });
    expect((await (await world.chat()).say("work")).reply).toBe("Done.");
    for (const [index, { body }] of of("main").entries()) {
      const blocks = body.messages.flatMap(({ content }) => content).filter(({ type }) => type === "thinking");
      expect(blocks.map(({ thinking, signature }) => ({ text: thinking, signature }))).toEqual(
        steps.slice(0, index).map(({ thinking }) => thinking),
      );
    }
  });

  scenario("look_at shows an image and a PDF to another agent, and background_cancel ends a task", async (world) => {
    const { provider } = scriptedProvider(world.model.url);
    Object.assign(provider.mock.models.m, { modalities: { input: ["text", "image", "pdf"], output: ["text"] } });
    world.configureHost({ provider });
    const pdf = Buffer.from("%PDF-1.4\n%%EOF\n");
    world.write({ "shot.dat": Buffer.from(PIXEL, "base64"), "paper.pdf": pdf, "notes.png": "Only text" });
    const started = () => world.model.request((request) => of("stuck")[0] === request);
    const of = cast(world.model, {
      main: [
        { calls: [background("stuck"), viaGateway("look_at", { goal: "ROLE:no", file_path: "notes.png" })] },
        viaGateway("look_at", { goal: "ROLE:looker", file_paths: ["shot.dat", "paper.pdf"] }),
        after(started, viaGateway("background_cancel", { all: true })),
        { text: "Done." },
      ],
      looker: [{ text: "A PIXEL" }],
      stuck: [stall],
    });
    expect((await (await world.chat()).say("work")).status).toBe("done");
    const sent = JSON.stringify(of("looker")[0].body.messages);
    for (const part of [`data:image/png;base64,${PIXEL}`, pdf.toString("base64")]) expect(sent).toContain(part);
    expect(of("main")[1].news).toContain("notes.png is not a PNG");
    expect(of("main")[2].news).toMatch(/multimodal-looker on mock\/m[\s\S]*A PIXEL/);
    expect(of("main")).toHaveLength(4);
    expect(occurrences(of("main")[3].text, "You cancelled it")).toBe(1);
  });

  scenario("the flags of belay run cap the depth, the children and the tokens of the whole tree", async (world) => {
    world.configureHost(withHelper);
    const helper = { subagent_type: "helper" };
    const of = cast(world.model, {
      main: [task("first", helper), task("second", helper), task("third", helper), { text: "Resumed." }],
      first: [task("deep"), { text: "Done." }],
      second: [{ ...host.shell("echo kept >> work"), inputTokens: 100_000 }],
    });
    const { code, result } = await world.run(["--max-depth", "1", "--max-tokens", "150000", "work"]);
    expect(of("first")[1].news).toContain("tasks may nest only 1 level deep");
    expect([code, result.reason]).toEqual([1, expect.stringContaining("The budget of 150000 tokens is used up")]);
    expect([of("second").length, world.read("work")]).toEqual([2, "kept\nkept\n"]);

    const again = await world.run(["--session-id", result.sessionId, "--max-children", "0", "go on"]);
    expect([again.code, again.result.summary]).toEqual([0, "Resumed."]);
    expect(of("main")[2].news).toMatch(/"second" .* was stopped.*\nThe budget/);
    expect(of("main")[3].news).toContain("the budget of 0 tasks is used up");
  });

  scenario("belay run waits for children, and names what they were refused", async (world) => {
    world.configureHost({ permission: { external_directory: "ask" } });
    world.write({ "../outside.txt": "SECRET" });
    const waiting = () => world.model.request((request) => of("main")[1] === request);
    const of = cast(world.model, {
      main: [
        { calls: [background("slow"), background("nosy")] },
        ({ text }) => ({ text: text.includes("SLOW-RESULT") && text.includes("was refused") ? "final" : "waiting" }),
      ],
      slow: [after(waiting, host.shell("sleep 0.5")), { text: "SLOW-RESULT" }],
      nosy: [host.read(`${world.project}/../outside.txt`), { text: "I could not." }],
    });
    const { code, result } = await world.run(["work"]);
    expect([code, result.summary]).toEqual([1, "final"]);
    expect(result.refused).toEqual([expect.stringContaining("external_directory")]);
    expect(world.model.requests.some(({ text }) => text.includes("SECRET"))).toBe(false);
  });

  scenario("after kill -9, a finished result is delivered and an unfinished task goes on", async (world) => {
    const mainStalled = () => world.model.request((request) => of("main")[1] === request);
    const of = cast(world.model, {
      main: [
        { calls: [background("quick"), background("slow")] },
        stall,
        (request) => task("again", { prompt: "Go on", task_id: idIn(request, "slow") }),
        { text: "Done." },
      ],
      quick: [after(mainStalled, { text: "QUICK-RESULT" })],
      slow: [{ text: "STEP-ONE", ...host.shell("true") }, stall, { text: "SLOW-RESULT" }],
    });
    const chat = await world.chat();
    await Promise.all([chat.send("work"), world.model.request((request) => of("slow")[1] === request)]);
    await hasMail(world, chat);
    await world.desk.killServer();

    expect((await (await world.chat(chat.id)).say("Carry on")).status).toBe("done");
    expect(of("slow").at(-1).text).toMatch(/STEP-ONE[\s\S]*Go on/);
    const { text } = of("main").at(-1);
    expect(["QUICK-RESULT", "The host ended", "SLOW-RESULT"].map((part) => occurrences(text, part))).toEqual([1, 1, 1]);
  });
});
