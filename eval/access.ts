import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { parseJsonc } from "../src/core/config/jsonc.ts";
import { type Sandbox, scriptedProvider } from "../src/demo/sandbox.ts";

const KEEPING_OFFLINE = ["OPENCODE_DISABLE_MODELS_FETCH", "OPENCODE_DISABLE_DEFAULT_PLUGINS", "npm_config_offline"];
const LOGINS = join("opencode", "auth.json");

/** Lets the host in a sandbox reach one model, and gives the host's settings for it. */
export type Access = (sandbox: Sandbox) => object;

/** The user's model, through their OpenCode logins, the variables in `env` and the providers in `config`. */
export function userModel(
  provider: string,
  id: string,
  { env = [], config }: { env?: string[]; config?: string },
): Access {
  const providers = (config && parseJsonc(readFileSync(config, "utf8")).value.provider) as Record<string, object>;
  const isPassed = (name: string): boolean => env.includes(name) || name.startsWith(`${provider.toUpperCase()}_`);
  return (sandbox) => {
    for (const name of KEEPING_OFFLINE) delete sandbox.env[name];
    Object.assign(sandbox.env, Object.fromEntries(Object.entries(process.env).filter(([name]) => isPassed(name))));
    // A link, since a token that was refreshed in a copy would end the user's login.
    const link = join(sandbox.home, ".local", "share", LOGINS);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(process.env.XDG_DATA_HOME || join(homedir(), ".local", "share"), LOGINS), link);
    return {
      model: `${provider}/${id}`,
      enabled_providers: [provider],
      provider: { [provider]: { ...providers?.[provider], whitelist: [id] } },
    };
  };
}

/** A model on loopback that may take as long as it likes. */
export const relayedModel =
  (url: string): Access =>
  (sandbox) => {
    sandbox.write(join(sandbox.home, ".config/belay/belay.jsonc"), '{ "runtime_fallback": { "timeout_seconds": 0 } }');
    const settings = scriptedProvider(url) as { provider: { mock: { options: object } } };
    Object.assign(settings.provider.mock.options, { timeout: false, headerTimeout: false, chunkTimeout: false });
    return settings;
  };
