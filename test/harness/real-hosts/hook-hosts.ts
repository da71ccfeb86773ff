import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { readText } from "../../../src/core/system/files.ts";
import { TOOL_PREFIX } from "../../../src/hosts/claude/rules.ts";
import { Stream } from "../../../src/hosts/claude/stream.ts";
import { AppServer } from "../../../src/hosts/codex/app-server.ts";
import { pinnedProgram } from "../../../src/hosts/pinned.ts";

const isBelays = ({ tool }) => ["belay", "todowrite", "skill"].includes(tool);

function codex(name, model) {
  return {
    name,
    driver: "codex",
    program: () => pinnedProgram("codex", "codex"),
    shell: (cmd, more = {}) => ({ tool: "exec_command", args: { cmd, ...more } }),
    read: (path) => ({ tool: "exec_command", args: { cmd: `cat '${path}'` } }),
    write: (path, content) => ({
      tool: "apply_patch",
      args: `*** Begin Patch\n*** Add File: ${path}\n+${content.trimEnd().replaceAll("\n", "\n+")}\n*** End Patch`,
    }),
    configure({ machine, model: { url } }, settings) {
      const file = join(machine.home, ".codex/config.toml");
      const installed = /^\[marketplaces.*/ms.exec(readText(file) ?? "")?.[0] ?? "";
      const provider = { name: "Scripted", base_url: `${url}/v1`, wire_api: "responses" };
      const lines = (values) => Object.entries(values).map(([key, value]) => `${key} = ${JSON.stringify(value)}`);
      const top = lines({ model, model_provider: "mock", sandbox_mode: "workspace-write", ...settings });
      machine.write(file, [...top, "[model_providers.mock]", ...lines(provider), "", installed].join("\n"));
    },
    async connect({ project, machine }, onTurnEnd) {
      let [threadId, turn] = ["", undefined];
      const listeners = { "turn/completed": (event) => event.threadId === threadId && onTurnEnd() };
      const server = await AppServer.start({ cwd: machine.home, env: machine.env }, listeners);
      threadId = (await server.call("thread/start", { cwd: project })).thread.id;
      return {
        id: threadId,
        prompt: (text) => (turn = server.call("turn/start", { threadId, input: [{ type: "text", text }] })),
        abort: async () => server.call("turn/interrupt", { threadId, turnId: (await turn).turn.id }),
        close: server.stop,
      };
    },
    command: (name) => `$belay:${name}`,
  };
}

const plainCodex = {
  ...codex("codex", "gpt-5.5"),
  translate: (call) => (isBelays(call) ? { ...call, namespace: "mcp__belay" } : call),
  delegate: (agent_type, message) => [
    { namespace: "multi_agent_v1", tool: "spawn_agent", args: { agent_type, message } },
    ({ news }) => ({ namespace: "multi_agent_v1", tool: "wait_agent", args: { targets: [JSON.parse(news).agent_id] } }),
  ],
};

/** Its model calls most tools from JavaScript. */
const codeModeCodex = {
  ...codex("codex-code-mode", "gpt-6.2-sol"),
  translate(call) {
    const name = isBelays(call) ? `mcp__belay__${call.tool}` : call.tool;
    return call.namespace ? call : { tool: "exec", args: `text(await tools.${name}(${JSON.stringify(call.args)}))` };
  },
  delegate: (agent_type, message) => [
    {
      namespace: "collaboration",
      tool: "spawn_agent",
      args: { task_name: "task", agent_type, message, fork_turns: "none" },
    },
    { namespace: "collaboration", tool: "wait_agent", args: {} },
  ],
};

const claude = {
  name: "claude",
  driver: "claude",
  program: () => pinnedProgram("claude", "claude"),
  shell: (command) => ({ tool: "Bash", args: { command } }),
  read: (file_path) => ({ tool: "Read", args: { file_path } }),
  write: (file_path, content) => ({ tool: "Write", args: { file_path, content } }),
  delegate: (agent, prompt) => [
    { tool: "Agent", args: { description: "A task", prompt, subagent_type: `belay:${agent}` } },
    { text: "Waiting." },
  ],
  translate: (call) => (isBelays(call) ? { ...call, tool: TOOL_PREFIX + call.tool } : call),
  configure({ machine, model }, settings) {
    const file = join(machine.home, ".claude/settings.json");
    const { enabledPlugins, extraKnownMarketplaces } = JSON.parse(readText(file) ?? "{}");
    const permissions = { defaultMode: "acceptEdits", allow: ["Bash", TOOL_PREFIX.slice(0, -2)] };
    machine.write(file, JSON.stringify({ enabledPlugins, extraKnownMarketplaces, permissions, ...settings }));
    Object.assign(machine.env, {
      ANTHROPIC_BASE_URL: model.url,
      ANTHROPIC_API_KEY: "none",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    });
  },
  async connect({ project, machine }, onTurnEnd) {
    const id = randomUUID();
    const options = { directory: project, env: machine.env, approve: () => false, onTurnEnd, onLost: onTurnEnd };
    const stream = new Stream([`--session-id=${id}`], options);
    return { id, prompt: (text) => stream.prompt(text), abort: () => stream.interrupt(), close: () => stream.close() };
  },
  command: (name) => `/belay:${name}`,
};

/**
 * The hosts that run Belay from an installed plugin, each set up to work in the project without asking. Beyond what
 * every host has: `translate` puts a scripted call into the host's form, `configure` points it at the scripted model,
 * `delegate` gives the steps that start a sub-agent and wait for it, and `connect` opens a session as the host's own front end would.
 */
export const hookHosts = [plainCodex, codeModeCodex, claude];
