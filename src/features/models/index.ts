import { defineFeature } from "../../core/feature.ts";
import { categoryOffer } from "./categories.ts";
import { doctor } from "./doctor.ts";
import { profileCommand, routingHook } from "./routing.ts";
import { modelSettings } from "./settings.ts";
import { Wishes } from "./wishes.ts";

export { CATEGORY_AGENT, categories, categoryNames, describeCategories } from "./categories.ts";
export { type Family, familyOf, sameModel } from "./matching.ts";
export { type Choice, type Question, resolve } from "./resolve.ts";
export { modelChoices, type Need } from "./routing.ts";
export { agentModelFields, toolSwitches, workerHost } from "./settings.ts";
export { modelSettings, Wishes };

export const models = defineFeature({
  name: "models",
  config: modelSettings,
  doctor,
  setup(belay, { model_profile }) {
    const problem = model_profile && new Wishes(belay).profileProblem(model_profile);
    if (problem) belay.warn(`model_profile: ${problem}`);
    const { hook, describeTool } = categoryOffer(belay);
    return { hooks: [routingHook(belay), hook], describeTool, commands: [profileCommand(belay)] };
  },
});
