import type { Settings } from "../../core/config/schema.ts";
import { handOffId } from "../../core/hand-off.ts";
import type { Project } from "../../core/project.ts";
import { type ModelRef, parseModel } from "../../core/session.ts";
import { suggest } from "../../core/util/text.ts";
import { splitLevel } from "./matching.ts";
import { type ModelFields, modelSettings, type Tuning } from "./settings.ts";

type Group = "agents" | "categories";

/** A model that the config names, and the key that names it. */
export interface Wish {
  name: string;
  key: string;
  tuning: Tuning;
}

/** What the config says about the models of one agent or category. */
interface Preference {
  model?: Wish;
  fallbacks: Wish[];
  tuning: Tuning;
  category?: string;
  /** The other host that does its tasks, and whose models its settings name. */
  host?: string;
  /** What changes for a prompt that says ultrawork. */
  ultrawork?: { model?: Wish; tuning: Tuning };
}

type Entry = string | (Tuning & { model: string });

export const NO_PROFILE = "none";

/** The user's model settings, with the active profile laid over them. */
export class Wishes {
  /** The agents feature declares `agents`, with the model keys among its own. */
  readonly settings: Settings<typeof modelSettings> & { agents: Record<string, ModelFields & { host?: string }> };

  constructor(
    private readonly project: Project,
    private readonly fixedProfile?: string,
  ) {
    this.settings = { agents: {}, ...project.config.read(modelSettings) };
  }

  get profileNames(): string[] {
    return Object.keys(this.settings.model_profiles);
  }

  /** The profile last chosen for this project, else the config's. */
  get profile(): string | undefined {
    const names = this.profileNames;
    if (!names.length) return undefined;
    const stored = this.project.store.records<string>("model-profile").get(this.project.root);
    const name = [this.fixedProfile, stored, this.settings.model_profile].find(
      (candidate) => candidate === NO_PROFILE || names.includes(candidate ?? ""),
    );
    return name === NO_PROFILE ? undefined : name;
  }

  /** Why `name` cannot be the profile, if it cannot. */
  profileProblem(name: string): string | undefined {
    if (name === NO_PROFILE || this.profileNames.includes(name)) return undefined;
    return `There is no profile "${name}". ${suggest(name, this.profileNames) || "Add one under model_profiles."}`;
  }

  useProfile(name: string): void {
    this.project.store.records<string>("model-profile").put(this.project.root, this.project.root, name);
  }

  allowsProvider(): (provider: string) => boolean {
    const only = this.settings.model_profiles[this.profile ?? ""]?.providers;
    return (provider) => !this.settings.disabled_providers.includes(provider) && (only?.includes(provider) ?? true);
  }

  of(group: Group, name: string): Preference {
    const host = handOffId() ? undefined : this.settings[group][name]?.host;
    if (host) return { host, fallbacks: [], tuning: {} };
    const { fields, key } = this.fields(group, name);
    const { model, models = [], fallback_models = [], category, ultrawork, ...tuning } = fields;
    const wishes = (setting: string, entries: Entry[]): Wish[] =>
      entries.map((entry) => this.wish(entry, `${key}.${setting}`));
    const [first, ...rest] = [...wishes("model", model ? [model] : []), ...wishes("models", models)];
    return {
      model: first,
      fallbacks: [...rest, ...wishes("fallback_models", [fallback_models].flat())],
      tuning: levelled(tuning),
      category,
      ultrawork: ultrawork && {
        model: ultrawork.model ? this.wish({ ...ultrawork, model: ultrawork.model }, `${key}.ultrawork`) : undefined,
        tuning: levelled(ultrawork),
      },
    };
  }

  /** Whether the config can have anything to say about this agent or category. */
  mentions(agent = "", category = ""): boolean {
    return agent in this.settings.agents || category in this.settings.categories || this.profileNames.length > 0;
  }

  /** The model that the config gives an agent, known without asking the host. */
  configuredModel(agent: string): ModelRef | undefined {
    const own = this.of("agents", agent);
    const wish = own.model ?? (own.category ? this.of("categories", own.category).model : undefined);
    const model = wish && parseModel(wish.name);
    return model && { ...model, variant: wish.tuning.reasoning ?? own.tuning.reasoning };
  }

  /** A profile's entry replaces all the model keys beneath it, so that no fallback of the old set-up outlives it. */
  private fields(group: Group, name: string): { fields: ModelFields; key: string } {
    const active = this.profile;
    const profile = this.settings.model_profiles[active ?? ""];
    const entry = profile?.[group]?.[name];
    const key = `${group}.${name}`;
    if (entry) {
      return { fields: typeof entry === "string" ? { model: entry } : entry, key: `model_profiles.${active}.${key}` };
    }
    if (profile?.model) return { fields: { model: profile.model }, key: `model_profiles.${active}` };
    return { fields: this.settings[group][name] ?? {}, key };
  }

  private wish(entry: Entry, key: string): Wish {
    const own = spelled(entry);
    const aliases = this.settings.models;
    const alias = Object.hasOwn(aliases, own.name) ? spelled(aliases[own.name] as Entry) : undefined;
    return { name: alias?.name ?? own.name, key, tuning: { ...alias?.tuning, ...own.tuning } };
  }
}

function spelled(entry: Entry): Omit<Wish, "key"> {
  const { model, ...tuning } = typeof entry === "string" ? { model: entry } : entry;
  const { name, level } = splitLevel(model);
  return { name, tuning: levelled(tuning, level) };
}

/** Folds the three spellings of the level into `reasoning`. */
function levelled(tuning: Tuning, suffix?: string): Tuning {
  const reasoning = tuning.reasoning ?? tuning.reasoningEffort ?? tuning.variant ?? suffix;
  return reasoning ? { ...tuning, reasoning } : tuning;
}
