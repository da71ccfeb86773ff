import { defineFeature } from "../../core/feature.ts";
import { goalCommands } from "./commands.ts";
import { goalLoop } from "./loop.ts";
import { goalSettings } from "./settings.ts";
import { goalTools } from "./tools.ts";

export { describeResult, type Evidence, runCheck } from "./check.ts";
export { handoverPrompt, PAUSED_NOTICE, RESUME_PROMPT } from "./commands.ts";
export { type Goal, Goals, isUnfinished } from "./goals.ts";
export { afterQuestion } from "./loop.ts";
export { describeGoal, type GoalReport, reportOn } from "./report.ts";
export { runOnRecord } from "./verify.ts";
export { goalSettings };

export const goal = defineFeature({
  name: "goal",
  config: goalSettings,
  needsTrust: ["checks"],
  setup: (belay) => ({ hooks: [goalLoop(belay)], tools: goalTools(belay), commands: goalCommands(belay) }),
});
