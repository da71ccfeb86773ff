import type { Belay } from "../../core/belay.ts";
import { defineFeature, type Hook } from "../../core/feature.ts";
import { libraryOf } from "../skills/index.ts";
import { Catalog, untrustedNotice } from "./catalog.ts";
import { doctor } from "./doctor.ts";
import { Pool } from "./pool.ts";
import { mcpSettings } from "./settings.ts";
import { mcpTool } from "./tools.ts";

export { Login } from "./oauth/login.ts";
export type { Server } from "./server.ts";
export { expanded } from "./variables.ts";
export { Catalog };

export const loadSignIn = async (): Promise<typeof import("./oauth/sign-in.ts").signIn> =>
  (await import("./oauth/sign-in.ts")).signIn;

/** Tells the model of the servers that a skill brings, and ends them with the session. */
const skillServers = (belay: Belay, catalog: Catalog, pool: Pool): Hook => ({
  name: "skill-mcp",
  afterTool({ session, call }) {
    const skill = call.name === "skill" && libraryOf(belay).find(String(call.args.name ?? call.args.id));
    if (!skill) return;
    const servers = catalog.ofSkill(skill);
    for (const problem of catalog.problems) belay.warn(problem, session);
    if (!servers.length) return;
    const waiting = catalog.untrustedFiles(servers);
    const names = servers.map(({ name }) => name).join(", ");
    if (!waiting.length) return { context: `This skill's MCP servers, for skill_mcp: ${names}` };
    belay.warn(untrustedNotice(waiting), session);
    return { context: untrustedNotice(waiting) };
  },
  deleted: ({ session }) => pool.close(session),
});

export const mcp = defineFeature({
  name: "mcp",
  config: mcpSettings,
  needsTrust: ["mcp.servers"],
  trustables: async (project) => new Catalog(project).all().flatMap(({ trustable }) => trustable ?? []),
  doctor,
  setup(belay) {
    const catalog = new Catalog(belay, belay.host.can.loads?.places.includes(".mcp.json"));
    const pool = new Pool(belay);
    const untrusted = catalog.untrusted();
    if (untrusted.length) belay.warn(untrustedNotice(untrusted));
    for (const problem of catalog.problems) belay.warn(problem);
    return {
      tools: [mcpTool(belay, catalog, pool)],
      hooks: [skillServers(belay, catalog, pool)],
      dispose: () => pool.close(),
    };
  },
});
