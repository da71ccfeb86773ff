import { defineFeature } from "../../core/feature.ts";
import { historyTools } from "./tools.ts";

export const history = defineFeature({
  name: "history",
  setup: (belay) => ({ tools: belay.host.history ? historyTools(belay) : [] }),
});
