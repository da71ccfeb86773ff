import { count } from "../text.ts";

export interface RoundLimits {
  max_rounds: number;
  max_stalled_rounds: number;
}

/** Counts how often one prompt has been continued, and whether that gets anywhere. */
export class Rounds {
  private total = 0;
  private stalled = 0;
  private readonly seen = new Set<string>();

  /**
   * Books a round, or says why there must be no more. `signs` name the finished steps and the state of the tree.
   * Only a sign never seen before is progress, so going back and forth is none.
   */
  refuse(signs: string[], limits: RoundLimits): string | undefined {
    this.stalled = signs.some((sign) => !this.seen.has(sign)) ? 0 : this.stalled + 1;
    for (const sign of signs) this.seen.add(sign);
    if (this.stalled >= limits.max_stalled_rounds) return `No progress in ${count(this.stalled, "round")}`;
    if (++this.total > limits.max_rounds) return `Reached the limit of ${count(limits.max_rounds, "round")}`;
    return undefined;
  }
}
