import { expect } from "vitest";
import { onEachHost } from "../test/harness/real-hosts/world.ts";
import { todos } from "../test/harness/replies/calls.ts";
import { report } from "./report.ts";

const ROUNDS = 10;
const RUNS = 5;

onEachHost((scenario, host) => {
  for (const files of [10, 20_000]) {
    scenario(`resume lag with ${files} files`, async (world) => {
      await world.commit(
        Object.fromEntries(Array.from({ length: files }, (_, n) => [`src/${n % 200}/${n}.txt`, `${n}\n`])),
      );
      const steps = Array.from({ length: ROUNDS }, (_, n) => [
        todos({ [`step ${n}`]: "completed", last: "pending" }),
        { text: "Did one." },
      ]);
      world.model.script(...steps.flat(), todos({}), { text: "Done." });
      expect((await (await world.chat()).say("work")).status).toBe("done");
      const { requests } = world.model;
      const lag = (index) => requests[index + 1].receivedAt - requests[index].answeredAt;
      report(
        `${host.name}, ${files} files: turn's end to resumed request`,
        steps.map((_, n) => lag(2 * n + 1)),
        { target: 300 },
      );
      report(
        `${host.name}, ${files} files: the host's own step, for scale`,
        steps.map((_, n) => lag(2 * n)),
      );
    });
  }

  scenario("exit after the last token", async (world) => {
    const lags = [];
    for (let run = 0; run < RUNS; run++) {
      world.model.script(host.shell(`touch made-${run}`), { text: "Done." });
      const { code, endedAt } = await world.startRun(["--check", `test -f made-${run}`, "make it"]).done;
      expect(code).toBe(0);
      lags.push(endedAt - world.model.requests.at(-1).answeredAt);
    }
    report(`${host.name}: last token to exit of belay run, check included`, lags, { target: 1000 });
  });
});
