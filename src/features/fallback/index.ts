import { defineFeature } from "../../core/feature.ts";
import { fallbackSettings } from "./settings.ts";
import { switching } from "./switching.ts";

export { chainsOf } from "./chains.ts";

export const fallback = defineFeature({
  name: "fallback",
  config: fallbackSettings,
  setup: (belay) => ({ hooks: [switching(belay)] }),
});
