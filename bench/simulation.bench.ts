import { test } from "vitest";
import { simulate } from "../test/simulation/simulation.ts";
import { report } from "./report.ts";

/** `SEED=4711 SCHEDULES=1` plays one schedule again, and prints its trace. */
const first = Number(process.env.SEED ?? 0);
const schedules = Number(process.env.SCHEDULES ?? 10_000);

test(`${schedules} simulated schedules`, async () => {
  let failures = 0;
  for (let seed = first; seed < first + schedules; seed++) {
    const { broken, trace } = await simulate(seed);
    if (schedules === 1) console.log(trace.join("\n"));
    if (broken.length) console.log(`Seed ${seed} breaks: ${broken.join(", ")}`);
    if (broken.length) failures++;
  }
  report("schedules that break a promise", failures, { unit: `of ${schedules}`, target: 0 });
});
