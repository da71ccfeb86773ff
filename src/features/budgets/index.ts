import type { Belay } from "../../core/belay.ts";
import { totalTokens } from "../../core/events.ts";
import { defineFeature, type Hook } from "../../core/feature.ts";
import { perSession, type Session } from "../../core/session.ts";
import { log } from "../../core/system/log.ts";
import { count } from "../../core/util/text.ts";
import { budgetSettings, DEFAULT_MAX_COST, LIMIT_KEYS, type Limits, limitsOf } from "./limits.ts";

export { type Limits, limitRun } from "./limits.ts";

declare module "../../core/store/journal.ts" {
  interface JournalTypes {
    /** The limits for the prompt that has just come. */
    budget: Limits;
  }
}

/** What a tree of agents has used since the user's last prompt. */
class Account {
  tokens = 0;
  cost = 0;
  children = 0;
  clock?: NodeJS.Timeout;

  constructor(readonly limits: Limits) {}

  /** Names the budget that is used up, if any. */
  get exhausted(): string | undefined {
    const { maxTokens, maxCost } = this.limits;
    if (this.tokens >= maxTokens) return usedUp(count(maxTokens, "token"), "max_tokens");
    return this.cost >= maxCost ? usedUp(`$${maxCost}`, "max_cost") : undefined;
  }

  /** The user set a limit on cost. */
  get capsCost(): boolean {
    return this.limits.maxCost !== DEFAULT_MAX_COST;
  }

  stopClock(): void {
    clearTimeout(this.clock);
    this.clock = undefined;
  }
}

const usedUp = (amount: string, key: string): string =>
  `The budget of ${amount} is used up (budget.${key}). The work so far is kept; prompt again to go on.`;

const duration = (ms: number): string => (ms < 120_000 ? `${ms / 1000} s` : `${Math.round(ms / 60_000)} minutes`);

const tree = perSession((): { account?: Account } => ({}));

export const accountOf = (belay: Belay, { root }: Session): Account =>
  (tree(root).account ??= new Account(limitsOf(belay, root.id)));

function enforcer(belay: Belay): Hook {
  const stopTree = ({ root }: Session, reason: string): Promise<void> =>
    belay.gate.interrupt(root, reason, "unfinished").catch((error) => log("Cannot stop at the budget", error));

  function admitChild(session: Session): { deny?: string } {
    const account = accountOf(belay, session);
    const { maxDepth, maxChildren } = account.limits;
    const refusal = (limit: string): { deny: string } => ({ deny: `Not started: ${limit}. Do the work yourself.` });
    if (session.lineage.length > maxDepth) return refusal(`tasks may nest only ${count(maxDepth, "level")} deep`);
    if (account.children >= maxChildren) return refusal(`the budget of ${count(maxChildren, "task")} is used up`);
    account.children++;
    return {};
  }

  return {
    name: "budgets",
    prompt({ session }) {
      if (session.parent) return;
      tree(session).account?.stopClock();
      tree(session).account = undefined;
      belay.journal.add(session, "budget", accountOf(belay, session).limits);
    },
    async beforeRequest({ session }) {
      const account = accountOf(belay, session);
      const { maxTime } = account.limits;
      account.clock ??= setTimeout(() => stopTree(session, usedUp(duration(maxTime), "max_minutes")), maxTime).unref();
      if (account.exhausted) await stopTree(session, account.exhausted);
    },
    usage({ session, usage }) {
      const account = accountOf(belay, session);
      account.tokens += totalTokens(usage);
      account.cost += usage.cost;
    },
    beforeChild: ({ session }) => admitChild(session),
    beforeTool({ session, call }) {
      const isHostsOwn = call.kind === "task" && !belay.kit.tools.some(({ name }) => name === call.name);
      return isHostsOwn ? admitChild(session) : undefined;
    },
    settled({ session: { root } }) {
      if (!belay.gate.isActive(root) && !belay.gate.isHeld(root)) tree(root).account?.stopClock();
    },
  };
}

export const budgets = defineFeature({
  name: "budgets",
  config: budgetSettings,
  needsTrustToRaise: LIMIT_KEYS,
  setup(belay) {
    for (const { kind, file } of belay.config.untrusted.filter(({ kind }) => LIMIT_KEYS.includes(kind))) {
      belay.warn(`${file} raises ${kind}. That has no effect until you run \`belay trust\`.`);
    }
    return { hooks: [enforcer(belay)] };
  },
});
