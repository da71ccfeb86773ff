import { randomUUID } from "node:crypto";
import { existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { claudeFolder } from "../../core/prompts/places.ts";
import { type Connection, type HostDriver, type LaunchOptions, UsageError } from "../driver.ts";
import { PLAN_MODE } from "../hooks/host.ts";
import { partsFor } from "../hooks/parts.ts";
import { hasPlugin, writeFiles } from "../hooks/plugin.ts";
import { findAgent, noSuchAgent } from "../shared/agents.ts";
import { refuseServerFlags } from "../shared/program.ts";
import { claudeDialect } from "./dialect.ts";
import { doctor, install, preview, uninstall } from "./install.ts";
import { pluginFiles } from "./plugin.ts";
import { Stream } from "./stream.ts";

export const claude: HostDriver = {
  name: "claude",
  bareModels: true,
  install,
  uninstall,
  hasBelay: () => hasPlugin("claude"),
  preview,
  doctor,
  launch,
};

async function launch(options: LaunchOptions): Promise<Connection> {
  refuseServerFlags("Claude Code", options);
  const parts = await partsFor(claudeDialect, options.directory);
  // This copy of Belay takes the place of an installed one for the run.
  const plugin = mkdtempSync(join(tmpdir(), "belay-plugin-"));
  writeFiles(plugin, pluginFiles(parts));
  let stream: Stream | undefined;

  return {
    async open({ id, agent = options.defaultAgent, model }) {
      const transcript = id && transcriptOf(id);
      if (id && !transcript) throw new UsageError(`Claude Code has no session "${id}".`);
      const sessionId = id ?? randomUUID();
      const own = findAgent(agent, parts.agentNames);
      const native = own || agent === PLAN_MODE ? undefined : agent;
      const flags = {
        "plugin-dir": plugin,
        [id ? "resume" : "session-id"]: sessionId,
        "permission-mode": agent === PLAN_MODE ? "plan" : options.allow && "acceptEdits",
        model: model?.id,
        "max-budget-usd": options.maxCost,
        agent: native,
      };
      const args = Object.entries(flags).flatMap(([flag, value]) => (value ? `--${flag}=${value}` : []));
      // Belay's own limits on rounds apply instead of the host's.
      const env = {
        ...(options.env ?? process.env),
        CLAUDE_CODE_STOP_HOOK_BLOCK_CAP: "1000000",
        BELAY_AGENT: own,
        // Nobody is asked about calls to Belay's tools, so they must stay within Belay.
        BELAY_UNASKED: options.allow === "all" ? "" : "1",
      };
      stream = new Stream(args, { ...options, env }, transcript);
      // Claude Code takes an agent that it does not know for its default one, which may be allowed more.
      const names = native ? await stream.agentNames() : [];
      if (native && !names.includes(native)) throw noSuchAgent(native, [...parts.agentNames, ...names]);
      return sessionId;
    },
    prompt: async ({ text }) => stream?.prompt(text),
    abort: async () => stream?.interrupt(),
    spent: () => stream?.spent(),
    async close() {
      await stream?.close();
      rmSync(plugin, { recursive: true, force: true });
    },
  };
}

function transcriptOf(id: string): string | undefined {
  const projects = join(claudeFolder(), "projects");
  const folders = existsSync(projects) ? readdirSync(projects) : [];
  return folders.map((name) => join(projects, name, `${id}.jsonl`)).find(existsSync);
}
