import { defineFeature } from "../../core/feature.ts";
import { diagnosticsHook } from "./after-edit.ts";
import { doctor } from "./doctor.ts";
import { LanguageServers, serverTrustables } from "./language-servers.ts";
import { disabledAsMcp, lspSettings } from "./settings.ts";
import { lspTools } from "./tools.ts";

export { type Hit, listHits, nameOf, openPath, readable } from "./listing.ts";
export { Questions } from "./questions.ts";
export { findTarget, pathOf, positionOf, type Target, type TargetArguments, targetArguments } from "./target.ts";
export { linesOf, wordsOf } from "./text.ts";
export { disabledAsMcp, LanguageServers };

export const lsp = defineFeature({
  name: "lsp",
  config: lspSettings,
  needsTrust: ["lsp"],
  fromIncumbent: disabledAsMcp("lsp"),
  trustables: serverTrustables,
  doctor,
  setup(belay, settings) {
    const servers = new LanguageServers(belay);
    const { hook, dispose } = diagnosticsHook(servers, settings.language_servers.edit_wait_seconds * 1000);
    return { hooks: [hook], tools: lspTools(servers), dispose };
  },
});
