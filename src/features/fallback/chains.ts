import type { Belay } from "../../core/belay.ts";
import { type ModelRef, modelName } from "../../core/session.ts";
import { distinctBy } from "../../core/util/distinct.ts";
import { oncePer } from "../../core/util/once-per.ts";
import { type Choice, modelChoices, type Need } from "../models/index.ts";
import { type Policy, policyOf } from "./settings.ts";

const isBuiltIn = ({ source }: Choice): boolean => source === "built-in" || source === "host-default";

export const chainsOf = oncePer((belay: Belay): Chains => new Chains(belay));

/** The models that may stand in for one another, and those among them that have just failed. */
class Chains {
  readonly policy: Policy;
  private readonly failures = new Map<string, { message: string; at: number }>();

  constructor(private readonly belay: Belay) {
    this.policy = policyOf(belay);
  }

  /** The first choice, then the fallbacks that the settings allow. */
  async choices(need: Need): Promise<Choice[]> {
    const { root } = need.session;
    const choices = await modelChoices(this.belay, need);
    // A child that borrows the main session's model borrows its fallbacks too.
    const borrows = choices.every(isBuiltIn) && (need.session.parent || need.agent !== root.agent);
    const borrowed = borrows ? await modelChoices(this.belay, { session: root, agent: root.agent }) : [];
    const allowed = [...choices, ...borrowed].filter(
      (choice, index) => index === 0 || (isBuiltIn(choice) ? this.policy.builtIn : this.policy.enabled),
    );
    return distinctBy(allowed, ({ model }) => modelName(model));
  }

  /** The model to start on: the first that is not cooling down, if there is one. */
  async ready(need: Need): Promise<ModelRef | undefined> {
    const choices = await this.choices(need);
    const choice = choices.find(({ model }) => !this.coolingFrom(model)) ?? choices[0];
    if (!choice) return undefined;
    const why = choice === choices[0] ? choice.why : `${choice.why}; the models before it have just failed`;
    this.belay.journal.add(need.session, "route", { agent: need.agent ?? "", model: modelName(choice.model), why });
    return choice.model;
  }

  failed(model: ModelRef, message: string): void {
    this.failures.set(modelName(model), { message, at: Date.now() });
  }

  /** The error that a model is cooling down from, if it is. */
  coolingFrom(model: ModelRef): string | undefined {
    const failure = this.failures.get(modelName(model));
    return failure && Date.now() - failure.at < this.policy.cooldown_seconds * 1000 ? failure.message : undefined;
  }
}
