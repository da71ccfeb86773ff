import type { Plugin as PluginV2 } from "@opencode/plugin";
import type { Plugin as PluginV1 } from "@opencode-ai/plugin";
import { packageRoot } from "../../core/system/paths.ts";
import { features } from "../../features/index.ts";
import { serveV1 } from "./v1/adapter.ts";
import { setUpV2 } from "./v2/adapter.ts";

// `belay run` brings its own copy, and any other in the user's config stands down.
const active = (process.env.BELAY_PACKAGE ?? packageRoot()) === packageRoot();

/** OpenCode 1 calls `server`, and OpenCode 2 `setup`. Neither loads a module that exports anything else. */
const plugin: PluginV2.Plugin & { server: PluginV1 } = {
  id: active ? "belay" : "belay-inactive",
  server: async (input) => (active ? serveV1(input, features) : {}),
  // OpenCode 1 calls this too, without the API.
  setup: (context) => (active && context.session ? setUpV2(context, features) : undefined),
};

export default plugin;
