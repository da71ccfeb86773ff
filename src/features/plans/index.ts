import * as z from "zod";
import { section } from "../../core/config/schema.ts";
import { defineFeature } from "../../core/feature.ts";
import { planLoop } from "./loop.ts";
import { Plans } from "./plans.ts";
import { startWork } from "./start.ts";
import { planTools } from "./tools.ts";
import { formatValidator } from "./validator.ts";

export { reportOnPlan } from "./report.ts";
export { Plans };

export const plans = defineFeature({
  name: "plans",
  config: {
    start_work: section({
      auto_commit: z.boolean().default(false).describe("Have each step of a plan committed once it is done."),
    }),
  },
  async trustables(project) {
    const all = new Plans(project);
    const broken = all.overview().flatMap(({ name, problem }) => (problem ? name : []));
    return all.files().flatMap((plan) => (broken.includes(plan.name) ? [] : (all.trustable(plan) ?? [])));
  },
  setup: (belay, { start_work }) => ({
    hooks: [formatValidator(belay), planLoop(belay)],
    tools: planTools(belay),
    commands: [startWork(belay, start_work.auto_commit)],
  }),
});
