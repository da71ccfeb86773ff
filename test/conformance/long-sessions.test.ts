import { expect } from "vitest";
import { scriptedProvider } from "../../src/demo/sandbox.ts";
import { onEachHost } from "../harness/real-hosts/world.ts";
import { todos, viaGateway } from "../harness/replies/calls.ts";

const OVERFLOW = { status: 400, text: "This model's maximum context length is 200000 tokens." };
const SUMMARY = { text: "## Objective\n- Some work." };
const isEmpty = ({ content, tool_calls }) =>
  !tool_calls?.length &&
  ![content ?? ""]
    .flat()
    .map((part) => part.text ?? part)
    .join("")
    .trim();

onEachHost((scenario, host) => {
  scenario(
    "compacts before the window is full and after it overflows, keeping plan, todos, agent and model",
    async (world) => {
      world.configureHost(scriptedProvider(world.model.url, ["m", "other"]));
      world.configure({ agents: { atlas: { model: "mock/other" } } });
      world.write({ ".belay/plans/site.md": "- [ ] 1. First\n- [ ] 2. Second\n" });
      world.model.aside = SUMMARY;
      const large = (n) => host.shell(`yes 'line ${n} of output to fill the window with' | head -900`);
      const summariesAt = [];
      const steps = [
        {
          calls: [
            todos({ "water the plants": "pending" }),
            viaGateway("plan_step", { step: "1", note: "mind the gap" }),
          ],
        },
        { ...host.shell("true"), inputTokens: 150_000 },
        { calls: [1, 2, 3, 4].map(large), inputTokens: 160_000 },
        host.shell("echo after"),
        OVERFLOW,
        { calls: [todos({}), viaGateway("plan_step", { step: "2" })] },
        { text: "Done." },
      ];
      world.model.script(() => {
        summariesAt.push(world.model.asides.length);
        return steps.shift();
      });
      expect((await (await world.chat()).command("start-work")).status).toBe("done");
      const { requests } = world.model;
      expect(requests).toHaveLength(7);
      expect([summariesAt[3] > summariesAt[0], summariesAt[5] > summariesAt[4]]).toEqual([true, true]);
      for (const { text, body } of [requests[3], requests[5]]) {
        expect(text).toContain("Some work.");
        expect(text).toMatch(/1 of 2 steps are done.*mind the gap.*Your todo list:\n- \[pending\] water the plants/s);
        expect([body.model, text.includes("You are Atlas")]).toEqual(["other", true]);
      }
    },
  );

  scenario("sends no empty message after empty replies and a compaction", async (world) => {
    const strict =
      (reply) =>
      ({ body }) =>
        body.messages.some(isEmpty) ? { status: 400, text: "Empty message" } : reply;
    world.model.aside = strict(SUMMARY);
    world.model.script(
      ...[{ text: "" }, { text: " \n" }, { ...host.shell("true"), inputTokens: 199_000 }, { text: "Still here." }].map(
        strict,
      ),
    );
    const chat = await world.chat();
    const outcomes = [await chat.say("one"), await chat.say("two"), await chat.say("three")];
    expect(
      [...world.model.requests, ...world.model.asides].flatMap(({ body }) => body.messages.filter(isEmpty)),
    ).toEqual([]);
    expect(outcomes.at(-1)).toMatchObject({ status: "done", reply: "Still here." });
    expect(world.model.requests.at(-1).text).toContain("Some work.");
  });

  scenario("recovers from a history that is too large even to summarise", async (world) => {
    const limited =
      (reply) =>
      ({ text }) =>
        text.length > 700_000 ? OVERFLOW : reply;
    world.model.aside = limited(SUMMARY);
    const chat = await world.chat();
    world.model.script({ text: "word ".repeat(160_000) }, limited({ text: "Still here." }));
    await chat.say("write a lot");
    expect(await chat.say("and now?")).toMatchObject({ status: "done", reply: "Still here." });
  });

  scenario.withPi(
    "cuts huge output into a readable file, opens no editor, and finds all this from a later session",
    async (world) => {
      await world.sh("git config core.editor 'sleep 600;:' && git config core.pager 'sleep 600;:'");
      const readRest = ({ news }) => host.read(/are in (\S+);/.exec(news)[1], { offset: 900, limit: 1 });
      world.model.script(
        host.shell("seq 1800"),
        readRest,
        host.shell("git commit --allow-empty -e -m More && git -p log"),
        todos({ tidy: "completed" }),
        { text: "The heron is grey." },
      );
      const first = await world.chat();
      await first.say("count");
      const { requests } = world.model;
      expect(requests[1].news).toMatch(/^1\n2\n.*\[Cut after line 750\..*\n1800\b/s);
      expect(requests[2].news).toMatch(/900\S* 900/);
      expect(requests[3].news).toContain("Author: Belay");

      const session_id = first.id;
      world.model.script(
        viaGateway("session_list", { from_date: "2020-01-01" }),
        viaGateway("session_search", { query: "HERON is" }),
        viaGateway("session_read", {
          session_id,
          from_end: true,
          limit: 3,
          include_transcript: true,
          include_todos: true,
        }),
        viaGateway("session_info", { session_id }),
        viaGateway("session_read", { session_id: "ses_elsewhere" }),
        { text: "Done." },
      );
      await (await world.chat()).say("recall");
      const [listed, found, read, info, missing] = requests.slice(6).map(({ news }) => news);
      expect(listed.split("\n")).toEqual([expect.stringContaining("Test"), expect.stringContaining(session_id)]);
      expect(found).toBe(`${session_id} #6 assistant: The heron is grey.\nSearched 2 of 2 sessions.`);
      expect(read).toMatch(/3 of 6 messages.*git commit --allow-empty.*Author: Belay.*heron.*\[completed\] tidy/s);
      expect(info).toMatch(/Messages: 6\nAgents: sisyphus on mock\/m/);
      expect(missing).toContain("This project has no session");
    },
  );
});
