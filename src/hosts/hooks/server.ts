import { log } from "../../core/system/log.ts";
import type { PermissionRequest } from "../../core/tools/tool.ts";
import { fill } from "../../core/util/text.ts";
import { features } from "../../features/index.ts";
import { claudeDialect } from "../claude/dialect.ts";
import { codexDialect } from "../codex/dialect.ts";
import { serveTools } from "../mcp/serve-tools.ts";
import type { HookAnswer } from "./dialect.ts";
import { HookEvents } from "./events.ts";
import { HookHost } from "./host.ts";
import instructions from "./instructions.md";
import { HOOK_TOOL } from "./plugin.ts";

// The program that Codex and Claude Code start as an MCP server. It offers Belay's tools and answers the hooks.

const dialect = process.argv[2] === codexDialect.name ? codexDialect : claudeDialect;
const host = new HookHost(dialect, process.cwd(), features);
const events = new HookEvents(host);
const { belay, rules } = host;

async function end(): Promise<never> {
  await belay.dispose();
  process.exit();
}
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, end);
process.on("unhandledRejection", (error) => log("Unhandled", error));

await serveTools({
  tools: belay.kit.tools,
  instructions: fill(instructions),
  experimental: dialect.experimental,
  marks: dialect.toolMarks,
  async run(tool, call) {
    rules.observe?.(call);
    const callId = dialect.toolUseId(call) ?? "";
    const session = events.calls.get(callId)?.session;
    if (!session) throw new Error("Belay's hooks are not running, so its tools are off. See `belay install`.");
    const permit = (request: PermissionRequest): Promise<void> => rules.permit(request);
    const { output } = await belay.calls.run(tool, call.args, { session, callId, signal: call.signal, permit });
    return output;
  },
  unlisted: {
    async [HOOK_TOOL](call) {
      if (dialect.toolUseId(call)) throw new Error("Only the host's hooks call this tool.");
      rules.observe?.(call);
      const answer = (): Promise<HookAnswer> => events.answer(dialect.input(call), call.signal);
      return JSON.stringify(await (dialect.share?.(call, answer) ?? answer()));
    },
  },
});
await end();
