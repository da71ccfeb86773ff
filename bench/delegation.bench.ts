import { setTimeout as delay } from "node:timers/promises";
import fc from "fast-check";
import { expect } from "vitest";
import { onEachHost } from "../test/harness/real-hosts/world.ts";
import { after, background, cast, task } from "../test/harness/replies/children.ts";
import { report } from "./report.ts";

const ROUNDS = 7;
const done = { text: "Done." };

onEachHost((scenario, host) => {
  const hostsOwn = (name) =>
    host.name === "opencode-1" ? task(name) : { tool: "subagent", args: { ...task(name).args, agent: "general" } };
  for (const [kind, call] of Object.entries({ background, foreground: task, "for scale, the host's own": hostsOwn })) {
    scenario(`timing: ${kind} child to parent`, async (world) => {
      if (call === hostsOwn) world.configure({ disabled_features: ["tasks"] });
      const chat = await world.chat();
      const lags = [];
      for (let round = 0; round < ROUNDS; round++) {
        const of = cast(world.model, {
          main: [call("kid"), done],
          kid: [after(() => delay(500), { text: `RESULT-${round}` })],
        });
        await chat.say("work");
        const woken = of("main").find(({ news }) => news.includes(`RESULT-${round}`));
        lags.push(woken.receivedAt - of("kid").at(-1).answeredAt);
      }
      report(`${host.name}: ${kind} child's last token to the parent's request`, lags, { target: 200 });
    });
  }

  scenario("timing: fallback", async (world) => {
    world.configureHost({}, ["m", "backup"]);
    world.configure({
      agents: { sisyphus: { fallback_models: ["mock/backup"] } },
      runtime_fallback: { cooldown_seconds: 0 },
    });
    const lag = async (status, play) => {
      world.model.script(({ body }) => (body.model === "m" ? { status } : done));
      await play();
      const [failed, backup] = world.model.requests.slice(-2);
      expect([failed.body.model, backup.body.model]).toEqual(["m", "backup"]);
      return backup.receivedAt - failed.answeredAt;
    };
    const chat = await world.chat();
    for (const [status, target] of [
      [429, 300],
      [401, 300],
      [500, 2000],
    ]) {
      const lags = [];
      for (let round = 0; round < ROUNDS; round++) lags.push(await lag(status, () => chat.say("work")));
      report(`${host.name}: ${status} to the backup's request`, lags, { target });
      const cold = await lag(status, () => world.startRun(["work"]).done);
      report(`${host.name}: ${status} to the backup's request, first request of belay run`, cold, { target });
    }
  });

  scenario("200 children", async (world) => {
    const fates = fc.sample(fc.record({ delayMs: fc.nat(200), fails: fc.constantFrom(true, false, false, false) }), {
      numRuns: 200,
      seed: 1,
    });
    const inFlight = { now: 0, peak: 0 };
    const child =
      ({ delayMs, fails }) =>
      async () => {
        inFlight.peak = Math.max(inFlight.peak, ++inFlight.now);
        await delay(delayMs);
        inFlight.now--;
        return fails ? { status: 400 } : done;
      };
    const of = cast(world.model, {
      main: [{ calls: fates.map((_, index) => background(`kid${index}`)) }, done],
      ...Object.fromEntries(fates.map((fate, index) => [`kid${index}`, [child(fate)]])),
    });
    const run = world.startRun(["work"]);
    const { code, result } = await run.done;
    const reports = [
      ...of("main")
        .at(-1)
        .text.matchAll(/^Task "kid(\d+)" \S+ \S+ (\w+)/gm),
    ];
    expect(reports.map(([, index, verb]) => [Number(index), verb]).sort((a, b) => a[0] - b[0])).toEqual(
      fates.map(({ fails }, index) => [index, fails ? "failed" : "finished"]),
    );
    expect([code, run.leftovers()]).toEqual([0, []]);
    report(`${host.name}: 200 children, each reported once`, result.durationMs);
    report(`${host.name}: 200 children, most at once`, inFlight.peak, { unit: "requests", target: 5 });
    report(`${host.name}: 200 children, the parent's requests`, of("main").length, { unit: "requests" });
  });
});
