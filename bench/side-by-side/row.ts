import { setTimeout as delay } from "node:timers/promises";
import { test } from "vitest";
import { report } from "../report.ts";
import { CONTENDERS } from "./contenders.ts";
import { Rig, range, shell } from "./rig.ts";

const ROUNDS = Number(process.env.ROUNDS ?? 3);
const STAGGER_MS = 1200;

export const median = (samples) => samples.toSorted((a, b) => a - b)[samples.length >> 1];

/**
 * Measures every contender in each round, starting with another one each time. `measure` gives its figures by name, or
 * words for what has none, such as a wait that ran out; after only words, a contender sits out the other rounds.
 *
 * `figures` gives each one's unit and Belay's target, which may be a function of all medians by contender. With
 * `overlap`, for rows that mostly sleep, contenders start a moment apart instead of waiting for each other.
 */
export function row(name, { figures, settings = "best", host, rounds = ROUNDS, overlap, cold }, measure) {
  test(name, async () => {
    const entries = [];
    for (const contender of CONTENDERS) {
      const rig = await Rig.of(contender, settings, host);
      entries.push({ rig, name: contender.name, results: [] });
    }
    // A host's first turn is slow.
    if (!cold)
      await Promise.all(entries.map(({ rig }) => rig.server ?? rig.play(shell("true")).then(() => rig.tidy())));

    const faults = [];
    async function sample({ rig, name, results }) {
      if (results.length && !Object.values(results[0]).some(Number.isFinite)) return;
      try {
        results.push(await measure(rig));
      } catch (error) {
        faults.push(`${name}: ${error.message}`);
        results.push({});
      }
      await rig.tidy();
    }
    for (const round of range(rounds)) {
      const order = entries.map((_, index) => entries[(index + round) % entries.length]);
      if (overlap) await Promise.all(order.map((entry, at) => delay(at * STAGGER_MS).then(() => sample(entry))));
      else for (const entry of order) await sample(entry);
    }
    for (const [figure, options] of Object.entries(figures)) show(`${name}, ${figure}`, entries, figure, options);
    if (faults.length) throw new Error(faults.join("\n"));
  });
}

function show(title, entries, figure, { unit, target }) {
  const valuesOf = ({ results }) => results.map((result) => result[figure] ?? "not measured");
  const medians = entries.map((entry) => median(valuesOf(entry).filter(Number.isFinite)));
  const [bare, incumbent, slim] = medians;
  const limit = typeof target === "function" ? target({ bare, incumbent, slim }) : target;
  console.log(title);
  for (const entry of entries) {
    const values = valuesOf(entry);
    const numbers = values.filter(Number.isFinite);
    const label = `  ${entry.name.padEnd(19)}`;
    if (numbers.length) report(label, numbers, { unit, target: entry.rig.contender.isBelay ? limit : undefined });
    for (const words of new Set(values.filter((value) => !Number.isFinite(value)))) console.log(`${label}: ${words}`);
  }
}
