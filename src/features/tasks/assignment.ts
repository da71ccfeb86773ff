import type { Belay } from "../../core/belay.ts";
import type { ModelRef, Session } from "../../core/session.ts";
import { suggest } from "../../core/util/text.ts";
import { delegation } from "../agents/index.ts";
import { chainsOf } from "../fallback/index.ts";
import { CATEGORY_AGENT, categories } from "../models/index.ts";
import { workerFor } from "../workers/index.ts";

/** Who is to do a job. A category outranks an agent. */
interface Wish {
  agent?: string;
  category?: string;
}

export interface Assignment {
  agent: string;
  category?: string;
  model?: ModelRef;
  /** What the category adds to the child's first prompt. */
  guidance?: string;
}

export const modelFor = async (belay: Belay, parent: Session, wish: Wish): Promise<ModelRef | undefined> =>
  workerFor(belay, wish)
    ? undefined
    : ((await chainsOf(belay).ready({ session: parent, agent: wish.agent, category: wish.category })) ?? parent.model);

/** The agent and model for a job. Throws if there is no such agent or category, or the parent's role forbids it. */
export async function assign(belay: Belay, parent: Session, wish: Wish): Promise<Assignment> {
  const allowed = await delegation(belay, parent);
  const names = allowed.agents.filter(({ name }) => name !== CATEGORY_AGENT);
  const choices = `You can use: ${names.flatMap(({ name, hidden }) => (hidden ? [] : name)).join(", ") || "no agent"}.`;
  if (wish.category) {
    if (!allowed.categories) throw new Error(`You cannot delegate by category. ${choices}`);
    const { name, prompt } = named(categories(belay), wish.category, "category", "");
    const worker = { agent: CATEGORY_AGENT, category: name };
    return { ...worker, model: await modelFor(belay, parent, worker), guidance: prompt };
  }
  if (!wish.agent) throw new Error(`Give subagent_type, category or task_id. ${choices}`);
  const { name: agent } = named(allowed.agents, wish.agent.replace(/^@/, ""), "sub-agent", choices);
  return { agent, model: await modelFor(belay, parent, { agent }) };
}

function named<Item extends { name: string }>(items: Item[], name: string, kind: string, hint: string): Item {
  const item = items.find((each) => each.name.toLowerCase() === name.trim().toLowerCase());
  if (item) return item;
  const names = items.map((each) => each.name);
  throw new Error(`There is no ${kind} "${name}" for you. ${hint || suggest(name, names)}`);
}
