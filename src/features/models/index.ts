import { defineFeature } from "../../core/feature.ts";
import { profileCommand, routingHook } from "./routing.ts";
import { modelSettings } from "./settings.ts";
import { Wishes } from "./wishes.ts";

export { availableCategories, CATEGORY_AGENT, type Category, categories, categoryNames } from "./categories.ts";
export { type Family, familyOf, sameModel } from "./matching.ts";
export { type Choice, type Question, resolve } from "./resolve.ts";
export { modelChoices } from "./routing.ts";
export { agentModelFields, toolSwitches } from "./settings.ts";
export { modelSettings, Wishes };

export const models = defineFeature({
  name: "models",
  config: modelSettings,
  setup(belay, { model_profile }) {
    const problem = model_profile && new Wishes(belay).profileProblem(model_profile);
    if (problem) belay.warn(`model_profile: ${problem}`);
    return { hooks: [routingHook(belay)], commands: [profileCommand(belay)] };
  },
});
