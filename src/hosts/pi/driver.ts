import { join } from "node:path";
import { packageRoot, stateFolder } from "../../core/system/paths.ts";
import { digest } from "../../core/text.ts";
import type { Connection, HostDriver, LaunchOptions } from "../driver.ts";
import { refuseServerFlags } from "../shared/program.ts";
import { setUp, writeLoader } from "./install.ts";
import { Rpc } from "./rpc.ts";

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
  writeLoader(loader, name);
  let rpc: Rpc | undefined;

  return {
    async open({ id, title, agent = options.defaultAgent, model }) {
      const flags = {
        extension: loader,
        ...(id ? { session: id } : { name: title }),
        model: model && [model.provider, model.id].filter(Boolean).join("/"),
      };
      const args = Object.entries(flags).flatMap(([flag, value]) => (value ? [`--${flag}`, value] : []));
      rpc = new Rpc(name, args, { ...options, env: { ...(options.env ?? process.env), BELAY_AGENT: agent } });
      return (await rpc.call<{ sessionId: string }>("get_state")).sessionId;
    },
    prompt: async ({ text }) => rpc?.prompt(text),
    abort: async () => rpc?.call("abort"),
    close: async () => rpc?.close(),
  };
}
