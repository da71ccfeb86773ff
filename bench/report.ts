/** Prints one measure as its median and range, beside its target. A miss is shown, and fails nothing. */
export function report(measure, samples, { unit = "ms", target } = {}) {
  const sorted = [samples].flat().sort((a, b) => a - b);
  const shown = (value) => Number(value.toPrecision(value >= 1000 ? 6 : 3));
  const median = sorted[sorted.length >> 1];
  const spread = sorted.length > 1 ? ` (${shown(sorted[0])}–${shown(sorted.at(-1))}, n=${sorted.length})` : "";
  const verdict = target === undefined ? "" : `, target ${shown(target)}: ${median <= target ? "met" : "MISSED"}`;
  console.log(`${measure}: ${shown(median)} ${unit}${spread}${verdict}`);
  return median;
}

export const range = (length) => Array.from({ length }, (_, n) => n);

/** How many milliseconds `work` takes. */
export async function timed(work) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

/** The same for each of several runs, one after another. `work` gets the run's number. */
export async function timedRuns(runs, work) {
  const samples = [];
  for (const run of range(runs)) samples.push(await timed(() => work(run)));
  return samples;
}
