import { defineFeature } from "../../core/feature.ts";
import { planLoop } from "./loop.ts";
import { Plans } from "./plans.ts";
import { planSettings } from "./settings.ts";
import { startWork } from "./start.ts";
import { planTools } from "./tools.ts";
import { formatValidator } from "./validator.ts";

export { reportOnPlan } from "./report.ts";
export { Plans };

export const plans = defineFeature({
  name: "plans",
  config: planSettings,
  async trustables(project) {
    const all = new Plans(project);
    const broken = all.overview().flatMap(({ name, problem }) => (problem ? name : []));
    return all.files().flatMap((plan) => (broken.includes(plan.name) ? [] : (all.trustable(plan) ?? [])));
  },
  setup: (belay) => ({
    hooks: [formatValidator(belay), planLoop(belay)],
    tools: planTools(belay),
    commands: [startWork(belay)],
  }),
});
