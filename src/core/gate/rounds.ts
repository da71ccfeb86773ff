import { count } from "../util/text.ts";

export interface RoundLimits {
  max_rounds: number;
  max_stalled_rounds: number;
}

/** Where the work stands at the end of a round. */
interface Standing {
  finished: string[];
  tree: string;
  lastToolAt: number;
}

/** Counts how often one prompt has been continued, and whether that gets anywhere. */
export class Rounds {
  private total = 0;
  private stalled = 0;
  private lastToolAt?: number;
  private readonly seen = new Set<string>();

  /**
   * Books a round, or says why there must be no more. Progress is a finished step or a state of the tree that is new,
   * so going back and forth is none. Nor is a tree that changed while no tool ran, as when a server writes its log.
   */
  refuse({ finished, tree, lastToolAt }: Standing, limits: RoundLimits): string | undefined {
    const signs = lastToolAt === this.lastToolAt ? finished : [tree, ...finished];
    this.lastToolAt = lastToolAt;
    this.stalled = signs.some((sign) => !this.seen.has(sign)) ? 0 : this.stalled + 1;
    for (const sign of signs) this.seen.add(sign);
    if (this.stalled >= limits.max_stalled_rounds) return `No progress in ${count(this.stalled, "round")}`;
    if (++this.total > limits.max_rounds) return `Reached the limit of ${count(limits.max_rounds, "round")}`;
    return undefined;
  }
}
