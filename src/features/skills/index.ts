import { defineFeature } from "../../core/feature.ts";
import { trustableOf } from "./expand.ts";
import { libraryOf } from "./library.ts";
import { agentSkills, skillTool } from "./loading.ts";
import { skillSettings } from "./settings.ts";

export { expand } from "./expand.ts";
export { isHostsOwn, type Skill, skillText, variablesOf } from "./skill.ts";
export { libraryOf };

export const skills = defineFeature({
  name: "skills",
  config: skillSettings,
  async trustables(project, report) {
    const { all, problems } = libraryOf(project);
    for (const problem of problems) report?.(problem);
    return all.flatMap((skill) => trustableOf(project, skill) ?? []);
  },
  setup: (belay) => ({ tools: skillTool(belay), hooks: [agentSkills(belay)] }),
});
