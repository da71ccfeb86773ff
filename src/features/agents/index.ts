import { defineFeature } from "../../core/feature.ts";
import prompt from "./sisyphus.md";

export const agents = defineFeature({
  name: "agents",
  setup: () => ({
    agents: [
      { name: "sisyphus", description: "Answers, or works to a verified end", mode: "primary", prompt, default: true },
    ],
  }),
});
