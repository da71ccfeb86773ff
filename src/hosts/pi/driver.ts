import { join } from "node:path";
import { writeFileSync } from "atomically";
import { Belay } from "../../core/belay.ts";
import { packageRoot, stateFolder } from "../../core/system/paths.ts";
import { digest } from "../../core/util/text.ts";
import { features } from "../../features/index.ts";
import { type Connection, type HostDriver, type LaunchOptions, UsageError } from "../driver.ts";
import { bareHost } from "../mcp/bare.ts";
import { requireAgent } from "../shared/agents.ts";
import { refuseServerFlags } from "../shared/program.ts";
import { loaderFor, setUp } from "./install.ts";
import { Rpc } from "./rpc.ts";
import { agentsInPi } from "./team.ts";

/** Pi, or a fork of it whose program and config folder have another name. */
export const piNamed = (name: string): HostDriver => ({
  name,
  bareModels: true,
  ...setUp(name),
  launch: async (options) => launch(name, options),
});

function launch(name: string, options: LaunchOptions): Connection {
  refuseServerFlags(name, options);
  // Pi loads this copy of Belay first, so an installed one stands down. The path is stable, as Pi caches by it.
  const loader = join(stateFolder(), name, digest(packageRoot()), "belay.ts");
  writeFileSync(loader, loaderFor(name));
  let rpc: Rpc | undefined;

  return {
    async open({ id, title, agent = options.defaultAgent, model }) {
      const flags = {
        extension: loader,
        ...(id ? { session: id } : { name: title }),
        model: model && [model.provider, model.id].filter(Boolean).join("/"),
      };
      const args = Object.entries(flags).flatMap(([flag, value]) => (value ? [`--${flag}`, value] : []));
      const BELAY_AGENT = agent && requireAgent(agent, await agentNames(options.directory));
      rpc = new Rpc(name, args, { ...options, env: { ...(options.env ?? process.env), BELAY_AGENT } });
      const { sessionId } = await rpc.call<{ sessionId: string }>("get_state").catch((error) => {
        throw /No session found/.test(error.message) ? new UsageError(`${name} has no session "${id}".`) : error;
      });
      void rpc.ended.then(options.onLost);
      return sessionId;
    },
    prompt: async ({ text }) => rpc?.prompt(text),
    abort: async () => rpc?.call("abort"),
    close: async () => rpc?.close(),
  };
}

async function agentNames(directory: string): Promise<string[]> {
  const belay = new Belay(directory, features, bareHost);
  await belay.dispose();
  return agentsInPi(belay.kit.team).map(({ name }) => name);
}
