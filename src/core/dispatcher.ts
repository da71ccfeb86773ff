import type { DecisionOf, EventName, EventOf } from "./events.ts";
import type { Hook } from "./feature.ts";
import { log } from "./system/log.ts";
import { messageOf } from "./util/text.ts";

const DEFAULT_TIMEOUT_MS = 30_000;

/** What a failed handler counts as. A guard denies, and work that could not be judged is not done. */
const ON_FAILURE: { [Name in EventName]?: (reason: string) => DecisionOf<Name> } = {
  beforeTool: (reason) => ({ deny: reason }),
  permit: (reason) => ({ deny: reason }),
  beforeChild: (reason) => ({ deny: reason }),
  idle: (reason) => ({ open: reason }),
  finishing: (reason) => ({ open: reason }),
};

/** A decision, with the name of the hook that made it. */
type Decided<Name extends EventName> = DecisionOf<Name> & { source: string };

/** Hands events to the hooks, one at a time in the order of the feature list. */
export class Dispatcher {
  readonly hooks: Hook[] = [];

  async *decisions<Name extends EventName>(name: Name, event: EventOf<Name>): AsyncGenerator<Decided<Name>> {
    for (const hook of this.hooks) {
      const handler = hook[name] as ((event: EventOf<Name>) => Promise<DecisionOf<Name> | undefined>) | undefined;
      if (!handler) continue;
      let decision: DecisionOf<Name> | undefined;
      try {
        decision = await withinLimit(handler(event), hook.timeoutMs ?? DEFAULT_TIMEOUT_MS);
      } catch (error) {
        log(`${hook.name} failed on ${name}`, error);
        decision = ON_FAILURE[name]?.(`Belay's ${hook.name} hook failed: ${messageOf(error)}`);
      }
      if (decision) yield { ...decision, source: hook.name };
    }
  }

  async emit<Name extends EventName>(name: Name, event: EventOf<Name>): Promise<Decided<Name>[]> {
    const all: Decided<Name>[] = [];
    for await (const decision of this.decisions(name, event)) all.push(decision);
    return all;
  }

  /** Throws the reason of the first guard that denies. */
  async guard<Name extends "permit" | "beforeChild">(name: Name, event: EventOf<Name>): Promise<void> {
    for await (const { deny } of this.decisions(name, event)) {
      if (deny) throw new Error(deny);
    }
  }
}

/** Rejects when `work` takes longer than `limitMs`. The work itself is not stopped. */
export function withinLimit<T>(work: Promise<T>, limitMs: number): Promise<T> {
  if (!(work instanceof Promise) || limitMs === Number.POSITIVE_INFINITY) return work;
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error(`no answer within ${limitMs / 1000} s`)), limitMs);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
