import type { RequestSettings } from "../../core/events.ts";
import type { Catalog, HostModel } from "../../core/host.ts";
import { type ModelRef, modelName, parseModel } from "../../core/session.ts";
import { distinctBy } from "../../core/util/distinct.ts";
import { suggest } from "../../core/util/text.ts";
import { AGENT_CHAINS, CATEGORY_CHAINS, type Chain, PROVIDER_ORDER } from "./chains.ts";
import { familyOf, matches, splitLevel, variantFor } from "./matching.ts";
import type { Tuning } from "./settings.ts";
import type { Wish, Wishes } from "./wishes.ts";

export interface Choice {
  model: ModelRef;
  source: "pick" | "agent" | "category" | "host-config" | "fallback" | "built-in" | "host-default";
  /** Where the choice comes from, in words for the user. */
  why: string;
  settings: RequestSettings;
  /** Set when the user named a model that the host does not offer. */
  problem?: string;
}

export interface Question {
  agent?: string;
  category?: string;
  /** The agent talks to the user, so the pick and the host's configured model apply. */
  primary?: boolean;
  /** The prompt says ultrawork. */
  ultrawork?: boolean;
  /** The model that the user picked for the main session. */
  pick?: ModelRef;
  /** The model that the host's own config gives this agent. */
  hostModel?: ModelRef;
  /** What the host's default stands for here: for a child, the main session's model. */
  inherited?: ModelRef;
}

export interface Resolution {
  /** The first choice, then the models that may replace it. */
  choices: Choice[];
  /** The built-in requirement that is not met, if the user has named no model either. */
  unmet?: string;
  /** One sentence for each model that the user named and the host does not offer. */
  problems: string[];
}

interface Candidate extends Pick<Choice, "model" | "source" | "why"> {
  tuning?: Tuning;
}

/** Without a model in the host's config, this agent's is the one that the user chose. */
const LEAD = "sisyphus";

export function resolve(wishes: Wishes, catalog: Catalog, question: Question): Resolution {
  const agent = wishes.of("agents", question.agent ?? "");
  const categoryName = question.category ?? agent.category;
  const category = categoryName ? wishes.of("categories", categoryName) : undefined;
  const lead = catalog.configured ? undefined : wishes.configuredModel(LEAD);
  const chosen = question.pick ?? question.inherited ?? lead ?? catalog.default;
  const chosenByUser = Boolean(question.pick ?? lead ?? catalog.configured);
  const ultrawork = question.ultrawork ? agent.ultrawork : undefined;
  const usable = usableModels(wishes, catalog, chosen, chosenByUser);

  const given = (model: ModelRef | undefined, source: Choice["source"], why: string): Candidate[] =>
    model ? [{ model, source, why, tuning: model.variant ? { reasoning: model.variant } : {} }] : [];
  const wished = (source: Choice["source"], list: (Wish | undefined)[]): Candidate[] =>
    list.flatMap((wish) => (wish ? { model: find(wish.name), source, why: wish.key, tuning: wish.tuning } : []));
  const find = (name: string): ModelRef => {
    const { provider = "", id = name } = parseModel(name) ?? {};
    const offered = provider ? catalog.models.filter((model) => model.provider === provider.toLowerCase()) : usable;
    const found = lookUp(catalog, { provider, id }) ?? matches(offered, id)[0];
    return { provider: found?.provider ?? provider, id: found?.id ?? id };
  };

  const ownModel = [
    ...given(question.hostModel, "agent", "the agent's model in the host's config"),
    ...wished("agent", [agent.model]),
  ];
  const categoryModel = wished("category", [category?.model]);
  const named = [
    ...wished("agent", [ultrawork?.model]),
    ...given(question.primary ? question.pick : undefined, "pick", "your pick"),
    // A task's category says more about the work than the agent that runs every category does.
    ...(question.category ? [...categoryModel, ...ownModel] : [...ownModel, ...categoryModel]),
  ];
  const hostConfig = given(
    question.primary && catalog.configured ? catalog.default : undefined,
    "host-config",
    "your model in the host",
  );
  const fallbacks = wished("fallback", [...(category?.fallbacks ?? []), ...agent.fallbacks]);
  const listed = named.length ? [...named, ...fallbacks] : [...hostConfig, ...fallbacks];

  const categoryChain = CATEGORY_CHAINS[categoryName ?? ""];
  const chain = categoryChain ?? AGENT_CHAINS[question.agent ?? ""] ?? { models: [] };
  const unmet = unmetRequirement(chain, usable);
  const unlisted = unmet ? [] : builtIn(chain, categoryChain ? categoryName : question.agent, usable, chosen);
  const isFreeRide = chosen && lookUp(catalog, chosen)?.keyless && !chosenByUser;
  if (chosen && !(isFreeRide && unlisted.length)) {
    const why = question.inherited ? "the main session's model" : lead ? `the model of ${LEAD}` : "the host's default";
    unlisted.push({ model: chosen, source: "host-default", why });
  }

  const providers = new Set(listed.map(({ model }) => model.provider));
  const candidates = [...listed, ...unlisted.filter(({ model }) => !listed.length || providers.has(model.provider))];
  const shared = question.category
    ? { ...agent.tuning, ...category?.tuning }
    : { ...category?.tuning, ...agent.tuning };
  const choices = distinctBy(candidates, ({ model }) => modelName(model)).map((candidate) =>
    fitToModel(candidate, { ...shared, ...candidate.tuning, ...ultrawork?.tuning }, catalog),
  );
  // A missing model of the user's stays first, so that its failure is seen. A missing fallback is of no use.
  const usableChoices = choices.filter(
    ({ problem, source }, index) => !problem || (index === 0 && source !== "fallback"),
  );
  return {
    choices: usableChoices.length ? usableChoices : choices,
    unmet: listed.length || category?.host || agent.host ? undefined : unmet,
    problems: choices.flatMap(({ problem }) => problem ?? []),
  };
}

const lookUp = ({ models }: Catalog, { provider, id }: ModelRef): HostModel | undefined =>
  models.find((model) => model.id === id && model.provider === provider);

/** What the built-in chains may draw on. A local model keeps them to its own provider. */
function usableModels(wishes: Wishes, catalog: Catalog, chosen: ModelRef | undefined, byUser: boolean): HostModel[] {
  const allows = wishes.allowsProvider();
  const staysLocal = chosen && (lookUp(catalog, chosen) ?? { local: true }).local;
  return catalog.models.filter(({ provider, local, keyless }) => {
    const isChosen = provider === chosen?.provider;
    return allows(provider) && (!keyless || (isChosen && byUser)) && (!staysLocal || (isChosen && local));
  });
}

/** The usable models of a chain. Among the providers of one model, that of the `chosen` model comes first. */
function builtIn(chain: Chain, owner: string | undefined, usable: HostModel[], chosen?: ModelRef): Candidate[] {
  const order = [chosen?.provider, ...PROVIDER_ORDER];
  const rank = ({ provider }: HostModel): number => (order.includes(provider) ? order.indexOf(provider) : order.length);
  const why = `the built-in chain of ${owner}`;
  return chain.models.map(splitLevel).flatMap(({ name, level }) =>
    matches(usable, name)
      .sort((a, b) => rank(a) - rank(b))
      .map(({ provider, id }) => ({ model: { provider, id, variant: level }, source: "built-in", why })),
  );
}

function unmetRequirement(chain: Chain, usable: HostModel[]): string | undefined {
  const { models, requiresModel, requiresAnyModel, requiresProvider } = chain;
  const ids = models.map((entry) => splitLevel(entry).name);
  if (requiresModel && !matches(usable, requiresModel).length) return `needs ${requiresModel}`;
  if (requiresAnyModel && !ids.some((id) => matches(usable, id).length)) return `needs one of ${ids.join(", ")}`;
  if (requiresProvider && !usable.some(({ provider }) => requiresProvider.includes(provider))) {
    return `needs one of the providers ${requiresProvider.join(", ")}`;
  }
  return undefined;
}

/** Lowers or drops what the model lacks. */
function fitToModel({ model, source, why }: Candidate, tuning: Tuning, catalog: Catalog): Choice {
  const offered = lookUp(catalog, model);
  if (!offered) {
    const name = model.provider ? modelName(model) : model.id;
    const hint = suggest(name, catalog.models.map(modelName));
    return { model, source, why, settings: {}, problem: `The host does not offer ${name} (${why}). ${hint}`.trim() };
  }
  const maxTokens = tuning.max_tokens ?? tuning.maxTokens;
  const family = familyOf(model.id);
  const settings: RequestSettings = {
    ...(offered.temperature && { temperature: tuning.temperature, topP: tuning.top_p }),
    maxTokens: maxTokens && Math.min(maxTokens, offered.maxOutput || maxTokens),
    options: {
      ...(tuning.thinking && family === "claude" && { thinking: tuning.thinking }),
      ...(tuning.textVerbosity && family === "gpt" && { textVerbosity: tuning.textVerbosity }),
      ...tuning.providerOptions,
      ...tuning.provider_options,
    },
  };
  const variant = variantFor(offered, tuning.reasoning ?? model.variant);
  return { model: { ...model, variant }, source, why, settings };
}
