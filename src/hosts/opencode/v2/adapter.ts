import { Belay } from "../../../core/belay.ts";
import type { Feature } from "../../../core/feature.ts";
import { registerAgents } from "./agents.ts";
import { type Context, HostV2 } from "./host.ts";
import { hookPrompts, registerCommands } from "./prompts.ts";
import { hookRequests } from "./requests.ts";
import { hookTools } from "./tools.ts";
import { hookTurns } from "./turns.ts";

export async function setUpV2(context: Context, features: Feature[]): Promise<() => Promise<void>> {
  const host = new HostV2(context);
  const belay = new Belay(context.location.directory, features, host);
  const unloaded = new AbortController();
  await host.watchDefaultModel();
  await registerAgents(belay, context);
  await registerCommands(belay, host, context);
  await hookPrompts(belay, host, context);
  await hookTools(belay, context);
  await hookTurns(belay, host, context, unloaded.signal);
  await hookRequests(belay, context);
  return () => {
    unloaded.abort();
    return belay.dispose();
  };
}
