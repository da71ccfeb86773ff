import type { Belay } from "../../core/belay.ts";
import type { ModelRef, Session } from "../../core/session.ts";
import { suggest } from "../../core/text.ts";
import type { TaskSpec } from "./supervisor.ts";

type Wish = { agent?: string; category?: string };

export const describeCategories = (_belay: Belay): string => "";

export const modelFor = async (_belay: Belay, parent: Session, _wish: Wish): Promise<ModelRef | undefined> =>
  parent.model;

/** The agent and model for a job. Throws if the parent may not delegate to them. */
export async function assign(
  belay: Belay,
  parent: Session,
  wish: Wish,
): Promise<Pick<TaskSpec, "agent" | "category" | "model">> {
  const names = (await belay.host.agents()).filter(({ mode }) => mode !== "primary").map(({ name }) => name);
  const agent = names.find((name) => name.toLowerCase() === wish.agent?.toLowerCase());
  if (!agent) throw new Error(`There is no sub-agent "${wish.agent}". ${suggest(wish.agent ?? "", names)}`);
  return { agent, model: await modelFor(belay, parent, { agent }) };
}
