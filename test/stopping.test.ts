import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { features } from "../src/features/index.ts";
import { startBelay } from "./harness/in-process/index.ts";
import { todos, viaGateway } from "./harness/replies/calls.ts";
import { background, cast } from "./harness/replies/children.ts";
import { skippableTime } from "./harness/time.ts";

// Where work must not go on, with every feature at once.

const start = (settings = {}) => startBelay(features, { disabled_features: ["notifications"], ...settings });
const twoOpen = todos({ "test on a phone": "pending", ship: "pending" });
const done = { text: "Done." };

test("a model that only says what blocks it is let go, with its todos open and the user told", async () => {
  const host = start();
  cast(host, { main: [twoOpen, { text: "Someone must test this on a real phone." }] });
  const { status, reason } = await host.say("work");
  expect([status, reason]).toEqual(["unfinished", expect.stringMatching(/2 open todos.*on a real phone/s)]);
  expect(host.requests.length).toBeLessThanOrEqual(5);
  expect(host.notices).toEqual([expect.stringContaining("on a real phone")]);
  expect(await host.belay.onCompaction(host.belay.session("main"))).toMatch(/test on a phone.*ship/s);
});

test("/stop-continuation rests a goal and its todos until the goal is resumed", async () => {
  const host = start();
  const { command } = host;
  cast(host, { main: [twoOpen, async () => (await command("stop-continuation")) && done, done] });
  await host.say((await command("ulw-loop", "fix it --check false")).prompt);
  expect((await host.say("what time is it")).status).toBe("done");
  expect(host.requests).toHaveLength(3);

  expect((await host.say((await command("ulw-loop", "resume")).prompt)).status).toBe("unfinished");
  expect(host.requests.at(-1).news).toContain("false");
});

test("a check is ended at its time limit, and the model sees what it had written", async () => {
  const skip = skippableTime();
  const host = start({ goal: { check_timeout_seconds: 20 } });
  const outcome = host.say((await host.command("ulw-loop", "--check 'echo started; sleep 600' fix it")).prompt);
  await expect.poll(() => host.project.machine.running(/^sleep 600/)).toHaveLength(1);
  skip(20_000);
  expect((await outcome).status).toBe("unfinished");
  expect(host.requests[1].news).toMatch(/timed out.*\nstarted/);
});

test("no tool starts a child past the cap", async () => {
  const host = start({ budget: { max_children: 0 }, team_mode: { enabled: true } });
  writeFileSync(join(host.belay.directory, "a.pdf"), "%PDF-1.4\n");
  const call = (tool, args) =>
    host.belay.kit.tools.some(({ name }) => name === tool) ? { tool, args } : viaGateway(tool, args);
  const members = [{ name: "one", subagent_type: "sisyphus-junior", prompt: "Work." }];
  const routes = [
    background("kid"),
    call("look_at", { file_path: "a.pdf", goal: "Read it" }),
    call("team_create", { inline_spec: { name: "crew", members } }),
  ];
  cast(host, { main: [...routes, done] });
  await host.say("work");
  expect(host.requests.slice(1).map(({ news }) => news)).toEqual(
    routes.map(() => expect.stringContaining("the budget of 0 tasks is used up")),
  );
  expect(host.belay.sessions.size).toBe(1);
});
