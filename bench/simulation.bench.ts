import { expect, test } from "vitest";
import { firstFailure } from "../test/simulation/simulation.ts";
import { report } from "./report.ts";

/** `SEED=4711 SCHEDULES=1` plays one schedule again. */
const first = Number(process.env.SEED ?? 0);
const schedules = Number(process.env.SCHEDULES ?? 10_000);

test(`${schedules} schedules break no promise`, async () => {
  const started = performance.now();
  expect(await firstFailure(first, schedules)).toBeUndefined();
  report(`${schedules} simulated schedules`, (performance.now() - started) / 1000, { unit: "s" });
});
