import { defineFeature } from "../../core/feature.ts";
import { skillSettings } from "./settings.ts";

export { libraryOf } from "./library.ts";
export { type Skill, skillText } from "./skill.ts";

export const skills = defineFeature({
  name: "skills",
  config: skillSettings,
  setup: () => ({}),
});
