import { defineFeature } from "../../core/feature.ts";
import { diagnosticsHook } from "./after-edit.ts";
import { serverTrustables } from "./discovery.ts";
import { doctor } from "./doctor.ts";
import { disabledAsMcp, lspSettings } from "./settings.ts";
import { lspTools } from "./tools.ts";

export { Questions } from "./questions.ts";
export { findTarget, pathOf, positionOf, type Target, type TargetArguments, targetArguments } from "./target.ts";
export { linesOf, wordsOf } from "./text.ts";
export { disabledAsMcp };

export const lsp = defineFeature({
  name: "lsp",
  config: lspSettings,
  needsTrust: ["lsp"],
  fromIncumbent: disabledAsMcp("lsp"),
  trustables: serverTrustables,
  doctor,
  setup(belay, settings) {
    const { hook, dispose } = diagnosticsHook(belay, settings.language_servers.edit_wait_seconds * 1000);
    return { hooks: [hook], tools: lspTools(belay), dispose };
  },
});
