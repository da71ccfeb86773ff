import { createHash } from "node:crypto";
import { setImmediate } from "node:timers";

/** Decides from a seed what happens next. All that a real system does in its own time waits here for its turn. */
export class Schedule {
  /** What happened, in order. */
  trace = [];
  #pending = [];
  #draws = 0;
  #bytes;

  constructor(seed) {
    this.#bytes = createHash("shake256", { outputLength: 16_384 }).update(String(seed)).digest();
  }

  random = () => this.#bytes.readUInt16LE((this.#draws++ * 2) % this.#bytes.length) / 65_536;
  chance = (odds) => this.random() < odds;
  pick = (items) => items[Math.floor(this.random() * items.length)];

  /** Picks a key of `weights`. */
  weighted(weights) {
    return this.pick(Object.entries(weights).flatMap(([key, weight]) => Array(weight).fill(key)));
  }

  /** Resolves when its turn comes, or never if the process crashes first. Some steps lag far behind the rest. */
  turn(label) {
    return new Promise((resolve) => this.#pending.push({ label, resolve, lags: this.chance(0.15) }));
  }

  /** Takes one of the waiting steps that `allowed` lets through, or gives false if there is none. */
  async step(allowed = (_label) => true) {
    const ready = this.#pending.filter(({ label }) => allowed(label));
    if (!ready.length) return false;
    const prompt = ready.filter(({ lags }) => !lags);
    const next = this.pick(prompt.length && this.chance(0.9) ? prompt : ready);
    this.#pending.splice(this.#pending.indexOf(next), 1);
    await this.act(next.label, next.resolve);
    return true;
  }

  /** Does something, and lets all that follows from it at once happen. */
  async act(label, action) {
    this.trace.push(label);
    action();
    await new Promise(setImmediate);
  }

  crash() {
    this.#pending = [];
  }
}
