import type { Belay } from "../../core/belay.ts";
import type { Hook } from "../../core/feature.ts";
import { perSession } from "../../core/session.ts";

const FULL = 0.85;
/** A summary that left the window nearly full is not followed by another until the history has grown this much. */
const MIN_GROWTH = 0.2;
const CHARACTERS_PER_TOKEN = 3.5;

interface Gauge {
  /** The tokens of the next request: those that the provider last counted, and the results since. */
  size: number;
  /** The results of the current step, which its usage does not count. */
  results: number;
  /** The size of the first request after a summary. */
  floor?: number;
  /** The summary's own usage is yet to come. */
  summarising?: boolean;
}

/** Has the history summarised when the results that are about to be sent would nearly fill the window. */
export function preemptiveCompaction(belay: Belay): Hook {
  const gauge = perSession((): Gauge => ({ size: 0, results: 0, floor: 0 }));
  return {
    name: "preemptive-compaction",
    usage({ session, usage }) {
      const state = gauge(session);
      const counted = state.summarising ? 0 : usage.input + usage.cacheRead + usage.cacheWrite + usage.output;
      if (counted) state.floor ??= counted;
      Object.assign(state, { size: counted + state.results, results: 0, summarising: false });
    },
    async afterTool({ session, output }) {
      const state = gauge(session);
      const { window } = session;
      state.size += output.length / CHARACTERS_PER_TOKEN;
      state.results += output.length / CHARACTERS_PER_TOKEN;
      if (!window || state.floor === undefined) return;
      if (state.size < Math.max(FULL * window, state.floor + MIN_GROWTH * window)) return;
      // Mail that is about to be delivered would come between the request for a summary and the summary.
      if (belay.inbox.waiting(session.id).length) return;
      state.floor = Number.POSITIVE_INFINITY;
      await belay.host.compact?.(session);
    },
    compaction({ session }) {
      Object.assign(gauge(session), { size: 0, results: 0, floor: undefined, summarising: true });
    },
  };
}
