import type { Belay } from "../../core/belay.ts";
import type { Command, Hook } from "../../core/feature.ts";
import type { Catalog } from "../../core/host.ts";
import { type ModelRef, modelName, type Session } from "../../core/session.ts";
import type { Records } from "../../core/store/store.ts";
import { asksForUltrawork } from "../keywords/index.ts";
import { sameModel } from "./matching.ts";
import { type Choice, type Resolution, resolve } from "./resolve.ts";
import { NO_PROFILE, Wishes } from "./wishes.ts";

export interface Need {
  /** The session that the model is for or, for a child that does not exist yet, its parent. */
  session: Session;
  agent?: string;
  category?: string;
  ultrawork?: boolean;
}

/** What is known of a main session's model. */
interface Route {
  pick?: ModelRef;
  /** The model that Belay chose. A host that names it in a later prompt for the same agent is only repeating it. */
  chosen?: ModelRef;
  agent?: string;
}

const NO_MODELS: Catalog = { models: [], configured: false };

const routes = (belay: Belay): Records<Route> => belay.store.records<Route>("route", { passing: true });

const startingWishes = new WeakMap<Belay, Wishes>();

/** The model that the config gave an agent when the host started, and that the host has listed for it since. */
const registeredModel = (belay: Belay, agent = ""): ModelRef | undefined =>
  startingWishes.get(belay)?.configuredModel(agent);

export async function resolveFor(belay: Belay, { session, agent, category, ultrawork }: Need): Promise<Resolution> {
  const [catalog, agents] = await Promise.all([belay.host.models?.() ?? NO_MODELS, belay.host.agents()]);
  const { pick, chosen } = routes(belay).get(session.root.id) ?? {};
  const primary = !session.parent && !category && agent === session.agent;
  const listed = agents.find(({ name }) => name === agent)?.model;
  const hostModel = sameModel(listed, registeredModel(belay, agent)) ? undefined : listed;
  const inherited = primary ? undefined : (pick ?? chosen ?? session.root.model);
  return resolve(new Wishes(belay), catalog, { agent, category, primary, ultrawork, pick, hostModel, inherited });
}

/**
 * The first choice, then the models that may replace it, each with its provenance. The user is told of a model that
 * the host does not offer. Throws, with a reason for the model, if a category lacks the model that it requires.
 */
export async function modelChoices(belay: Belay, need: Need): Promise<Choice[]> {
  const { choices, unmet, problems } = await resolveFor(belay, need);
  if (unmet && need.category) {
    throw new Error(`The category ${need.category} ${unmet}, which is not available. Use unspecified-high.`);
  }
  for (const problem of problems) belay.warn(problem, need.session);
  return choices;
}

export function routingHook(belay: Belay): Hook {
  const wishes = new Wishes(belay);
  const records = routes(belay);
  let profile = wishes.profile;
  startingWishes.set(belay, new Wishes(belay, profile ?? NO_PROFILE));
  /** After a change of profile, a UI goes on naming the model that it showed for each agent. */
  let leftovers: Map<string, ModelRef> | undefined;

  function pickOf(route: Route, agent: string, named?: ModelRef): ModelRef | undefined {
    if (profile !== wishes.profile) [profile, leftovers] = [wishes.profile, new Map()];
    if (!named) return leftovers ? undefined : route.pick;
    if (leftovers && !leftovers.has(agent) && wishes.configuredModel(agent)) leftovers.set(agent, named);
    if (sameModel(named, leftovers?.get(agent))) return undefined;
    const isEcho = (model?: ModelRef): boolean =>
      sameModel(model, named) && (!named.variant || named.variant === model?.variant);
    return (route.agent === agent && isEcho(route.chosen)) || isEcho(registeredModel(belay, agent)) ? undefined : named;
  }

  return {
    name: "model-routing",
    async route({ session, named, text }) {
      const agent = session.agent ?? "";
      const pick = pickOf(records.get(session.id) ?? {}, agent, named);
      records.put(session.id, belay.root, { pick });
      const own = wishes.of("agents", agent);
      const ultrawork = Boolean(own.ultrawork) && asksForUltrawork(belay, text);
      if (pick && !ultrawork && !own.tuning.reasoning) return { model: pick };
      const { choices, unmet, problems } = await resolveFor(belay, { session, agent, ultrawork });
      for (const problem of problems) belay.warn(problem, session);
      if (!choices[0]) return;
      const { model, why } = choices[0];
      // The default agent has to work on whatever the user has.
      if (unmet && agent !== belay.kit.team.order[0]) belay.warn(`${agent} ${unmet}, so it runs on ${why}.`, session);
      records.put(session.id, belay.root, { pick, chosen: pick ? undefined : model, agent });
      belay.journal.add(session, "route", { agent, model: modelName(model), why });
      return { model };
    },
    async tune({ session }) {
      const { agent, category, model } = session;
      if (!wishes.mentions(agent, category)) return;
      const { choices } = await resolveFor(belay, { session, agent, category });
      return { settings: choices.find((choice) => sameModel(choice.model, model))?.settings };
    },
    deleted: ({ session }) => records.delete(session.id),
  };
}

export const profileCommand = (belay: Belay): Command => ({
  name: "profile",
  description: "Switch to a named set of models, or list the sets",
  async run(_session, args) {
    const wishes = new Wishes(belay);
    const name = args.trim();
    const problem = name && wishes.profileProblem(name);
    if (problem) return { notice: problem };
    if (name) wishes.useProfile(name);
    const names = [...wishes.profileNames, NO_PROFILE].join(", ");
    return { notice: `The model profile is ${wishes.profile ?? NO_PROFILE}. Profiles: ${names}.` };
  },
});

declare module "../../core/store/journal.ts" {
  interface JournalTypes {
    route: { agent: string; model: string; why: string };
  }
}
