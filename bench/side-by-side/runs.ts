import { existsSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { vi } from "vitest";
import { stall, todos } from "../../test/harness/replies/calls.ts";
import { inBackground } from "./contenders.ts";
import { done, shell } from "./rig.ts";
import { row } from "./row.ts";

const EXIT_LIMIT_MS = 15_000;
const NO_EXIT = `no exit in ${EXIT_LIMIT_MS / 1000} s`;

export function runRows() {
  row(
    "start",
    {
      settings: "default",
      figures: { "to first request": { target: ({ bare, incumbent }) => bare + (incumbent - bare) / 4 } },
    },
    async (rig) => {
      const main = rig.actor();
      const startedAt = performance.now();
      rig.run(main, ["opencode", "run", "--title", "Bench"]);
      return { "to first request": (await main.request(0)).receivedAt - startedAt };
    },
  );

  row(
    "exit of run",
    { settings: "default", cold: true, figures: { "after the last token": { target: 1000 } } },
    async (rig) => {
      const main = rig.actor();
      const run = rig.run(main);
      await main.request(0);
      const endedAt = await run.exitWithin(EXIT_LIMIT_MS);
      return { "after the last token": endedAt ? endedAt - main.requests.at(-1).answeredAt : NO_EXIT };
    },
  );

  const once = { settings: "default", rounds: 1, cold: true };

  row("run with a todo left open", { ...once, figures: { ending: {} } }, async (rig) => {
    const main = rig.actor(todos({ step: "pending" }), done);
    const run = rig.run(main);
    await main.request(1);
    return { ending: (await run.exitWithin(EXIT_LIMIT_MS)) ? `exit code ${run.child.exitCode}` : NO_EXIT };
  });

  row("SIGTERM of run", { ...once, figures: { "left after 3 s": { unit: "processes", target: 0 } } }, async (rig) => {
    const main = rig.actor(shell("touch busy; sleep 60"));
    // The outer shell outlives the run, so that what the run leaves is counted before it is swept up.
    rig.run(main, [
      "sh",
      "-c",
      'RUN_MARK="inner $RUN_MARK" "$@" & echo $! > pid; sleep 120',
      "-",
      ...rig.contender.run,
    ]);
    await vi.waitUntil(() => existsSync(rig.path("busy")), 60_000);
    process.kill(Number(rig.read("pid")), "SIGTERM");
    await delay(3000);
    return { "left after 3 s": rig.machine.processesWith(`RUN_MARK=inner ${main.tag}`).length };
  });

  row("kill -9", { rounds: 1, overlap: true, figures: { "background task": {} } }, async (rig) => {
    const child = rig.actor(stall);
    const main = await rig.say("Work.", inBackground(rig.contender, child), done);
    await Promise.all([main.request(1), child.request(0)]);
    await delay(1000);
    rig.server.child.kill("SIGKILL");
    await rig.stop();
    await rig.start();
    main.steps.push(({ text }) => inBackground(rig.contender, child, { task_id: text.match(/ses_\w{20,}/g)?.at(-1) }));
    await rig.prompt(main, "Go on.");
    const isReported = (await main.request(2)).news.includes("Side job");
    const resumed = await child.maybe(1, 5000);
    const isResumable = resumed?.text.split(child.tag).length > 2;
    await rig.tidy();
    await rig.stop();
    return {
      "background task": `${isReported ? "" : "not "}reported, ${isResumable ? "" : "not "}resumable by its id`,
    };
  });
}
