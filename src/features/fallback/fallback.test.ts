import { expect, test } from "vitest";
import { startBelay } from "../../../test/harness/in-process/index.ts";
import { stall } from "../../../test/harness/replies/calls.ts";
import { task } from "../../../test/harness/replies/children.ts";
import { agents } from "../agents/index.ts";
import { models } from "../models/index.ts";
import { tasks } from "../tasks/index.ts";
import { fallback } from "./index.ts";

const OFFERED = ["mock/m", "mock/b", "mock/c", "anthropic/claude-opus-5"];
const done = { text: "Done." };

/** Sisyphus on m, then b and c. `statuses` says how each model fails. */
function start(statuses, settings = {}, offered = OFFERED) {
  const chain = { agents: { sisyphus: { fallback_models: ["mock/b", "mock/c"] } } };
  const host = startBelay([tasks, agents, models, fallback], { ...chain, ...settings }, { offered });
  host.answer = ({ session }) => (statuses[session.model.id] ? { status: statuses[session.model.id] } : done);
  return { host, asked: () => host.requests.map(({ model }) => model.split("/")[1]).join(" ") };
}

test.each([
  ["a quota error", { m: 402 }, {}, "m b", "done"],
  ["a bad request", { m: 400 }, {}, "m", "failed"],
  ["a status that the user listed", { m: 400 }, { runtime_fallback: { retry_on_errors: [400] } }, "m b", "done"],
  ["a stand-in that rejects the history", { m: 429, b: 400 }, {}, "m b c", "done"],
  ["fallback switched off", { m: 429 }, { runtime_fallback: false }, "m m m", "failed"],
  ["a limit on attempts", { m: 401, b: 401 }, { runtime_fallback: { max_fallback_attempts: 1 } }, "m b", "failed"],
  ["limits everywhere", { m: 429, b: 429, c: 429 }, {}, "m b c c c", "failed"],
  ["stand-ins without a login", { m: 500, b: 401, c: 401 }, {}, "m b c m m m", "failed"],
])("%s", async (_name, statuses, settings, expected, status) => {
  const { host, asked } = start(statuses, settings);
  expect([(await host.say("work")).status, asked()]).toEqual([status, expected]);
});

test("an exhausted chain ends in one error that names each model, and none from another provider", async () => {
  const { host } = start({ m: 429, b: 401, c: 503 });
  expect((await host.say("work")).reason).toBe(
    "No model could answer.\nmock/m: 429 Scripted error\nmock/b: 401 Scripted error\nmock/c: 503 Scripted error",
  );
});

test.each([
  [{}, "m b b"],
  [{ cooldown_seconds: 0 }, "m b m"],
  [{ cooldown_seconds: 0, restore_primary_after_cooldown: false }, "m b b"],
])("the next prompt under %j", async (runtime_fallback, expected) => {
  const statuses = { m: 429 };
  const { host, asked } = start(statuses, { runtime_fallback });
  await host.say("one");
  statuses.m = 0;
  await host.say("two");
  expect(asked()).toBe(expected);
  expect(host.notices[0]).toBe("mock/m failed (429 Scripted error). sisyphus goes on with mock/b.");
});

test.each([
  [undefined, "claude-opus-5 kimi-k3"],
  [false, "claude-opus-5"],
])("with model_fallback %s, the built-in chain gives %s", async (model_fallback, expected) => {
  const offered = ["hub/claude-opus-5", "hub/kimi-k3"];
  const { host, asked } = start({ "claude-opus-5": 401 }, { agents: {}, model_fallback }, offered);
  await host.say("work");
  expect(asked()).toBe(expected);
});

test("a child on the main session's model shares its fallbacks, after a stall too", async () => {
  const { host, asked } = start({}, { background_task: { staleTimeoutMs: 200 } });
  const steps = [task("kid"), stall(), { text: "RESULT" }, task("kid"), done, done];
  host.answer = () => steps.shift();
  await host.say("work");
  expect(asked()).toBe("m m b m b m");
  expect(host.requests[3].news).toMatch(/general on mock\/b[\s\S]*RESULT/);
});
