import { setImmediate as tick } from "node:timers/promises";
import { Belay } from "../../../src/core/belay.ts";
import { modelName, parseModel } from "../../../src/core/session.ts";
import { runTool } from "../../../src/core/tools/run.ts";
import { toolCall } from "../../../src/hosts/opencode/tool-calls.ts";

const STEP_USAGE = { input: 100, output: 10, reasoning: 0, cacheRead: 0, cacheWrite: 0, cost: 0.01 };

/**
 * A host in memory. A test either reports events to `belay` by hand, or has the host play whole turns with `say`.
 * There `answer(request)` plays every model: it gives `{ text }`, `{ tool, args }`, `{ calls }` or an HTTP error
 * `{ status, text }`. The host's own tools return `args.output()`.
 */
export class FakeHost {
  can = { todoTool: false, goalCommand: false, fileArgument: "path", wake: true, act: true, children: true };
  answer = () => ({ text: "Done." });
  /** Throws to refuse what a tool asks for. */
  permit = async (_request) => {};
  /** Each has its `session`, its `model`, the session's first `prompt`, all its `text` and the `news` since the last. */
  requests = [];
  /** What Belay has shown the user, sent to a model, and asked permission for. */
  notices = [];
  sent = [];
  permits = [];
  /** The sessions that are in a turn. */
  turns = new Map();
  #histories = new Map();
  #children = 0;
  #calls = 0;

  constructor(project, features, { can, offered = ["mock/m"], ...overrides } = {}) {
    Object.assign(this, { project, can: { ...this.can, ...can }, offered: offered.map(parseModel) }, overrides);
    this.belay = new Belay(project.directory, features, this);
  }

  /** What a tool is run with. `refuse(request)` says which permissions to deny. */
  context({ session = this.session, signal = new AbortController().signal, refuse = () => false } = {}) {
    const permit = async (request) => {
      this.permits.push(request);
      if (refuse(request)) throw new Error("The host refused.");
      await this.permit(request);
    };
    return { session, callId: `call${++this.#calls}`, signal, permit };
  }

  /** Calls a tool as a model would, with the hooks around it. Any but a listed tool or the host's goes to the gateway. */
  call = (name, args = {}, options = {}) => {
    const isDirect = args.output || this.belay.kit.tools.some((tool) => tool.name === name);
    const context = this.context(options);
    return isDirect ? this.#run(name, args, context) : this.#run("belay", { tool: name, args }, context);
  };

  /** Runs a slash command, and gives its `prompt` or its `notice`. */
  command = (name, args = "") => {
    const found = this.belay.kit.commands.find((command) => command.name === name);
    return this.belay.onCommand(this.session, found, args);
  };

  /** A user's prompt to a main session. Resolves with the outcome that Belay settles on. */
  async say(text, id = this.session.id) {
    const session = Object.assign(this.belay.session(id), { agent: "sisyphus", model: this.offered[0] });
    const outcome = this.belay.gate.settled(session);
    await this.belay.onRoute(session);
    await this.prompt(session, text);
    return outcome;
  }

  /** Ends Belay and every turn, so that nothing runs on into the next test. */
  async close() {
    for (const turn of this.turns.values()) turn.abort();
    await this.belay.dispose();
  }

  script(answer) {
    this.answer = answer;
  }

  history(id) {
    if (!this.#histories.has(id)) this.#histories.set(id, []);
    return this.#histories.get(id);
  }

  async prompt(session, text, files = []) {
    await tick();
    const context = await this.belay.onPrompt(session, text);
    this.history(session.id).push({ role: "user", text: [text, context].join("\n").trim(), files });
    this.#start(session);
  }

  /** Starts a turn only in a session that this host plays. */
  async send(session, text) {
    this.sent.push(text);
    if (!this.history(session.id).length) return;
    this.history(session.id).push({ role: "user", text });
    this.#start(session);
  }

  async abort(session) {
    this.turns.get(session)?.abort();
    this.turns.delete(session);
    await this.belay.gate.turnEnded(session, { kind: "aborted" });
  }

  async models() {
    const traits = { variants: [], temperature: true, maxOutput: 8000, local: false, keyless: false };
    return {
      models: this.offered.map((model) => ({ ...model, ...traits })),
      default: this.offered[0],
      configured: true,
    };
  }

  agents = async () =>
    [...this.belay.kit.agents, { name: "general", mode: "subagent" }].map(({ name, mode }) => ({
      name,
      mode,
      canEdit: true,
    }));
  createChild = async () => `child${++this.#children}`;
  canRetry = () => true;
  retry = async (session) => this.#start(session);
  transcript = async (id) => this.history(id);
  notify = async (_session, text) => void this.notices.push(text);

  #start(session) {
    if (this.turns.has(session)) return;
    const turn = new AbortController();
    this.turns.set(session, turn);
    const end = (ending) => {
      if (turn.signal.aborted) return;
      this.turns.delete(session);
      return this.belay.gate.turnEnded(session, ending);
    };
    // A script that throws fails the run at once, and leaves no test waiting for its turn.
    void this.#turn(session, turn.signal).then(end, async (error) => {
      await end({ kind: "failed", error: error.message });
      throw error;
    });
  }

  async #turn(session, signal) {
    const history = this.history(session.id);
    for (let retries = 0; ; ) {
      await tick();
      if (!signal.aborted) await this.belay.gate.working(session);
      if (signal.aborted) return;
      const seen = history.length;
      const reply = await this.#request(session, history, signal);
      if (signal.aborted) return;
      if (reply.status) {
        const cause = { message: reply.text ?? "Scripted error", status: reply.status, unavailable: false };
        const retryable = reply.status === 429 || reply.status >= 500;
        if (!retryable || retries++ === 2) return { kind: "failed", error: cause.message, cause };
        await this.belay.gate.recover(session, cause);
        continue;
      }
      session.silence.heard();
      const interjected = history.length > seen;
      history.splice(seen, 0, { role: "assistant", text: reply.text ?? "" });
      const calls = reply.calls ?? (reply.tool ? [reply] : []);
      const run = ({ tool, args = {} }) =>
        this.#run(tool, args, this.context({ session, signal })).catch((error) => `Error: ${error.message}`);
      const results = await Promise.all(calls.map(run));
      if (signal.aborted) return;
      history.splice(seen + 1, 0, ...results.map((text) => ({ role: "user", text })));
      await this.belay.onUsage(session, STEP_USAGE);
      if (!calls.length && !interjected) return { kind: "finished", reply: reply.text ?? "" };
    }
  }

  #request(session, history, signal) {
    const texts = history.map(({ text }) => text);
    const request = {
      session,
      signal,
      model: modelName(session.model),
      prompt: texts[0],
      text: texts.join("\n"),
      news: texts.slice(history.findLastIndex(({ role }) => role === "assistant") + 1).join("\n"),
    };
    this.requests.push(request);
    return this.answer(request);
  }

  async #run(name, args, context) {
    const call = toolCall(this.belay.directory, context.callId, name, args);
    const tool = this.belay.kit.tools.find((candidate) => candidate.name === name);
    await this.belay.calls.before(context.session, call);
    const { output } = tool ? await runTool(tool, args, context) : { output: (await args.output?.()) ?? "ok" };
    return context.signal.aborted ? output : this.belay.calls.after(context.session, call, output);
  }
}
