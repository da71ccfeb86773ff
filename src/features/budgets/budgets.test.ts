import { expect, test } from "vitest";
import { startBelay, tempProject } from "../../../test/harness/in-process/index.ts";
import { stall } from "../../../test/harness/replies/calls.ts";
import { background, cast, task } from "../../../test/harness/replies/children.ts";
import { skippableTime } from "../../../test/harness/time.ts";
import { agents } from "../agents/index.ts";
import { fallback } from "../fallback/index.ts";
import { models } from "../models/index.ts";
import { tasks } from "../tasks/index.ts";
import { budgets } from "./index.ts";
import { limitsOf } from "./limits.ts";

const start = (settings?) => startBelay([tasks, agents, models, fallback, budgets], settings);
const done = { text: "Done." };
const breed = ({ prompt, text }) => (text === prompt ? { calls: [background("kid"), background("kid")] } : done);

test.each([
  [{}, 2 + 4 + 8, "tasks may nest only 3 levels deep"],
  [{ budget: { max_children: 5 } }, 5, "the budget of 5 tasks is used up"],
])("children that each start two more are capped with %j", async (settings, children, refusal) => {
  const host = start(settings);
  host.answer = breed;
  expect((await host.say("work")).status).toBe("done");
  expect(host.belay.sessions.size).toBe(1 + children);
  expect(host.requests.some(({ news }) => news.includes(refusal))).toBe(true);
});

test("the host's own sub-agent tool counts too", async () => {
  const host = start({ budget: { max_children: 1 } });
  const of = cast(host, { main: [task("kid"), { tool: "subagent", args: { agent: "general" } }, done], kid: [done] });
  await host.say("work");
  expect(of("main")[2].news).toContain("the budget of 1 task is used up");
});

test.each([
  [{ max_tokens: 1000 }, "1000 tokens"],
  [{ max_cost: 0.1 }, "$0.1"],
  [{ max_minutes: 0.4 }, "24 s"],
])("%j stops the whole tree, and the next prompt starts afresh", async (budget, amount) => {
  const skip = skippableTime();
  const host = start({ budget });
  let calls = 0;
  const of = cast(host, {
    main: [{ calls: [background("silent"), background("busy")] }, done],
    silent: [stall],
    busy: [() => (calls < 20 ? { tool: "probe", args: { n: calls++ } } : (skip(24_000) ?? stall()))],
  });
  const { status, reason } = await host.say("work");
  expect([status, reason]).toEqual(["unfinished", expect.stringContaining(`The budget of ${amount} is used up`)]);
  expect(host.turns.size).toBe(0);
  expect(host.notices).toEqual([`Belay stopped. ${reason}`]);

  expect((await host.say("Go on")).status).toBe("done");
  expect(of("main").at(-1).news).toMatch(/"silent" .* was stopped[\s\S]*call task with this task_id/);
});

test("a repository may lower a budget, but raise one only once it is trusted", async () => {
  const project = tempProject({
    "~/.config/belay/belay.jsonc": { budget: { max_cost: 5 } },
    ".belay/belay.jsonc": { budget: { max_cost: 50, max_children: 2 }, background_task: { maxDepth: 9 } },
  });
  const { belay, session, notices } = project.open([budgets]);
  await belay.onPrompt(session, "work");
  expect(limitsOf(belay, "")).toMatchObject({ maxCost: 5, maxChildren: 2, maxDepth: 3 });
  expect(notices[0]).toContain("raises budget.max_cost");

  belay.trust.grant(belay.config.trustables);
  expect(limitsOf(project.open([budgets]).belay, "")).toMatchObject({ maxCost: 50, maxChildren: 2, maxDepth: 9 });
});
