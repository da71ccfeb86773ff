import { defineFeature } from "../../core/feature.ts";
import { definedAgents } from "./definitions.ts";
import { doctor } from "./doctor.ts";
import { roleGuard } from "./guard.ts";
import { overridesHook } from "./overrides.ts";
import { roster } from "./roster.ts";
import { agentSettings, fromIncumbent } from "./settings.ts";
import { assemble } from "./team.ts";

export { accessOf, delegation } from "./roles.ts";
export { agentSettings };

export const agents = defineFeature({
  name: "agents",
  config: agentSettings,
  needsTrust: ["agents.*.permission"],
  fromIncumbent,
  doctor,
  setup: (belay) => ({
    agents: [...roster(), ...definedAgents(belay)],
    team: (offered) => assemble(belay, offered),
    hooks: [roleGuard(belay), overridesHook(belay)],
  }),
});
