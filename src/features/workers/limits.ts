import type { Belay } from "../../core/belay.ts";
import type { PermissionRule } from "../../core/feature.ts";
import { judge } from "../../core/permissions.ts";
import type { Session } from "../../core/session.ts";
import { accessOf } from "../agents/index.ts";
import { accountOf } from "../budgets/index.ts";
import { modelSettings } from "../models/index.ts";

/** The rules that a worker must keep: the parent's in its host, the agent's own, and the category's switches. */
async function rulesFor(belay: Belay, child: Session): Promise<PermissionRule[][]> {
  const { agents, hostAgents } = belay.kit.team;
  const own = [...agents, ...hostAgents].find(({ name }) => name === child.agent)?.permissions ?? [];
  const switches = Object.entries(belay.config.read(modelSettings).categories[child.category ?? ""]?.tools ?? {});
  const ofCategory = switches.map(
    ([action, on]): PermissionRule => ({ action, pattern: "*", effect: on ? "allow" : "deny" }),
  );
  if (!belay.host.rulesOf) throw new Error("this host does not say what its rules are");
  return [...(await belay.host.rulesOf(child.parent ?? child)), own, ofCategory];
}

/** A child's limits as rules and as flags of `belay run`. Throws, with the reason, if a worker could not be held to them. */
export async function limitsFor(belay: Belay, child: Session): Promise<{ rules: PermissionRule[][]; flags: string[] }> {
  const rules = await rulesFor(belay, child);
  const access = accessOf(belay, child);
  if (access !== (belay.kit.agents.find(({ name }) => name === child.agent)?.access ?? "write")) {
    throw new Error(`beneath an agent that does not write, ${child.agent} must be read-only, which it is not there`);
  }
  if ((await judge({ kind: "tool", name: "websearch" }, belay, rules)).length) {
    throw new Error("a rule limits web search, and a provider's own search passes no hook");
  }
  const { limits, tokens, cost, exhausted, capsCost } = accountOf(belay, child);
  if (exhausted) throw new Error(exhausted);
  const flags = [
    `--agent=${child.agent}`,
    // An attempt's share of a budget need not be whole.
    `--max-tokens=${Math.ceil(limits.maxTokens - tokens)}`,
    // The parent's clock covers the worker, but its count of tasks would not cover the worker's.
    "--max-children=0",
    // A host that reports no costs refuses this.
    ...(capsCost ? [`--max-cost=${limits.maxCost - cost}`] : []),
    ...(access === "write" ? ["--allow=edits"] : []),
  ];
  return { rules, flags };
}
