import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate as tick } from "node:timers/promises";
import { onTestFinished, vi } from "vitest";
import { Belay } from "../../src/core/belay.ts";
import { modelName, parseModel } from "../../src/core/session.ts";
import { runTool } from "../../src/core/tools/run.ts";
import { toolCall } from "../../src/hosts/opencode/tool-calls.ts";

const STEP_USAGE = { input: 100, output: 10, reasoning: 0, cacheRead: 0, cacheWrite: 0, cost: 0.01 };

/**
 * A host in memory, for quick tests of Belay's own logic. `answer(request)` plays every model. It gives `{ text }`,
 * `{ tool, args }`, `{ calls }` or an HTTP error `{ status, text }`. A tool that is not Belay's returns `args.output()`.
 */
export class FakeHost {
  can = { todoTool: false, goalCommand: false, fileArgument: "path", wake: true, act: true, children: true };
  answer = () => ({ text: "Done." });
  /** Each has its `session`, its `model`, the session's first `prompt`, all its `text` and the `news` since the last. */
  requests = [];
  notices = [];
  /** The sessions that are in a turn. */
  turns = new Map();
  #histories = new Map();
  #children = 0;

  /** Starts Belay on a new fake host, in a temporary home and project that go when the test ends. */
  static start(features, settings = {}, models = ["mock/m"]) {
    const home = mkdtempSync(join(tmpdir(), "belay-"));
    vi.stubEnv("HOME", home);
    for (const name of ["CONFIG", "STATE", "DATA", "CACHE"]) vi.stubEnv(`XDG_${name}_HOME`, join(home, name));
    for (const folder of ["project", "CONFIG/belay"]) mkdirSync(join(home, folder), { recursive: true });
    writeFileSync(join(home, "CONFIG/belay/belay.jsonc"), JSON.stringify(settings));
    const host = Object.assign(new FakeHost(), { offered: models.map(parseModel) });
    host.belay = new Belay(join(home, "project"), features, host);
    onTestFinished(async () => {
      await host.belay.dispose();
      vi.unstubAllEnvs();
      rmSync(home, { recursive: true, force: true });
    });
    return host;
  }

  /** A user's prompt to a main session. Resolves with the outcome that Belay settles on. */
  async say(text, id = "main") {
    const session = Object.assign(this.belay.session(id), { agent: "sisyphus", model: this.offered[0] });
    const outcome = this.belay.gate.settled(session);
    await this.belay.onRoute(session);
    await this.prompt(session, text);
    return outcome;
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

  async send(session, text) {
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
    [...this.belay.agents, { name: "general", mode: "subagent" }].map(({ name, mode }) => ({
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
    void this.#turn(session, turn.signal).then((end) => {
      if (turn.signal.aborted) return;
      this.turns.delete(session);
      return this.belay.gate.turnEnded(session, end);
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
      const results = await Promise.all(calls.map((call) => this.#call(session, call, signal)));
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

  async #call(session, { tool: name, args = {} }, signal) {
    const call = toolCall(this.belay.directory, "call", name, args);
    const tool = this.belay.tools.find((candidate) => candidate.name === name);
    const context = { session, callId: call.id, signal, permit: async () => {} };
    try {
      await this.belay.onBeforeTool(session, call);
      const { output } = tool ? await runTool(tool, args, context) : { output: (await args.output?.()) ?? "ok" };
      return signal.aborted ? "" : await this.belay.onAfterTool(session, call, output);
    } catch (error) {
      return `Error: ${error.message}`;
    }
  }
}
