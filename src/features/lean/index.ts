import { defineFeature } from "../../core/feature.ts";
import { shorterDescription } from "./descriptions.ts";
import { shorterCatalog } from "./script-tools.ts";

export const lean = defineFeature({
  name: "lean",
  setup: () => ({ describeTool: shorterDescription, rewordSystem: shorterCatalog }),
});
