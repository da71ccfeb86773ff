import { join } from "node:path";
import { Rpc } from "../../../src/hosts/pi/rpc.ts";
import { pinnedProgram } from "../../../src/hosts/pinned.ts";

/** Pi, with the same fields as the hosts in `hook-hosts.ts`. Its folder also holds the newer Node that it needs. */
export const pi = {
  name: "pi",
  driver: "pi",
  program: () => pinnedProgram("pi", "pi"),
  /** It takes a prompt in the middle of a turn. */
  steers: true,
  fileArgument: "path",
  shell: (command) => ({ tool: "bash", args: { command } }),
  read: (path, more = {}) => ({ tool: "read", args: { path, ...more } }),
  write: (path, content) => ({ tool: "write", args: { path, content } }),
  delegate: (subagent_type, prompt) => [{ tool: "task", args: { subagent_type, prompt } }],
  configure({ machine, model }, { agent = {}, ...settings }, ids) {
    // Shared scenarios define agents of the user's own in OpenCode's terms.
    for (const [name, { description, prompt }] of Object.entries(agent))
      machine.write(
        join(machine.home, `.claude/agents/${name}.md`),
        `---\ndescription: ${description}\n---\n${prompt}`,
      );
    const cost = { input: 1, output: 2, cacheRead: 0, cacheWrite: 0 };
    const models = ids.map((id) => ({ id, cost, input: ["text", "image"], contextWindow: 200_000, maxTokens: 8000 }));
    const mock = { baseUrl: `${model.url}/v1`, api: "openai-completions", apiKey: "none", models };
    const write = (name, content) => machine.write(join(machine.home, ".pi/agent", name), JSON.stringify(content));
    write("models.json", { providers: { mock } });
    write("settings.json", {
      defaultProvider: "mock",
      defaultModel: ids[0],
      retry: { baseDelayMs: 1 },
      compaction: { keepRecentTokens: 1 },
      ...settings,
    });
    machine.env.PI_OFFLINE = "1";
  },
  async connect({ project, machine }, onTurnEnd) {
    const options = { directory: project, env: machine.env, approve: () => false, onTurnEnd, onLost: onTurnEnd };
    const rpc = new Rpc("pi", ["--name", "Test"], options);
    const { sessionId: id } = await rpc.call("get_state");
    return { id, prompt: (text) => rpc.prompt(text), abort: () => rpc.call("abort"), close: () => rpc.close() };
  },
  command: (name) => `/${name}`,
};
