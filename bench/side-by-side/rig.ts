import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { withinLimit } from "../../src/core/dispatcher.ts";
import { supervise } from "../../src/core/system/processes.ts";
import { scriptedProvider } from "../../src/demo/sandbox.ts";
import { ScriptedModel } from "../../src/demo/scripted-model.ts";
import { Api } from "../../src/hosts/opencode/api.ts";
import { remoteFor } from "../../src/hosts/opencode/driver.ts";
import { Machine } from "../../test/harness/machine.ts";
import { serve } from "../../test/harness/real-hosts/chat.ts";
import { hostNamed } from "../../test/harness/real-hosts/hosts.ts";

const PATIENCE_MS = 60_000;
const NO_TELEMETRY = { OMO_DISABLE_POSTHOG: "1", OMO_SEND_ANONYMOUS_TELEMETRY: "0" };
const RULES = { edit: { "*": "allow", "*denied*": "deny", "*asked*": "ask" }, external_directory: "ask" };

export const done = { text: "Done." };
export const range = (length) => Array.from({ length }, (_, n) => n);
export const { read, shell } = hostNamed("opencode-1");

/** One agent's script. It answers the requests whose prompt holds its tag, and says "Done." once its steps run out. */
class Actor {
  static #count = 0;
  tag = `ROLE:${++Actor.#count}.`;
  requests = [];
  #arrivals = new EventEmitter();

  constructor(steps) {
    this.steps = steps;
  }

  async answer(request) {
    const step = this.steps[this.requests.push(request) - 1] ?? this.otherwise ?? done;
    setImmediate(() => this.#arrivals.emit("request"));
    try {
      // A small count keeps compaction out of every measure.
      return { inputTokens: 100, ...(typeof step === "function" ? await step(request) : step) };
    } catch (error) {
      this.fail(error);
      return done;
    }
  }

  fail(error) {
    this.fault = error;
    this.#arrivals.emit("request");
  }

  /** The request with this index or the first that matches, or nothing if it does not come in time. */
  async maybe(which, limitMs) {
    const signal = AbortSignal.timeout(limitMs);
    for (;;) {
      if (this.fault) throw this.fault;
      const found = typeof which === "number" ? this.requests[which] : this.requests.find(which);
      if (found || signal.aborted) return found;
      await once(this.#arrivals, "request", { signal }).catch(() => {});
    }
  }

  async request(which, limitMs = PATIENCE_MS) {
    const found = await this.maybe(which, limitMs);
    if (!found) throw new Error(`Only ${this.requests.length} requests came, and not the one awaited.`);
    return found;
  }
}

/** One contender on a machine of its own, with a project and a scripted model. Rows share it. */
export class Rig {
  static #all = new Map();
  #actors = new Map();
  #sessions = [];
  #runs = [];
  /** The answer to permission prompts. */
  approves = true;

  static of(contender, settings, host = "opencode-1") {
    const key = `${contender.name} ${settings} ${host}`;
    if (!Rig.#all.has(key)) Rig.#all.set(key, new Rig().#setUp(contender, settings, hostNamed(host)));
    return Rig.#all.get(key);
  }

  static async closeAll() {
    for (const rig of await Promise.all(Rig.#all.values())) {
      await rig.stop();
      await rig.model.close();
      rig.machine.remove();
    }
  }

  async #setUp(contender, settings, host) {
    const machine = new Machine(host);
    const model = await ScriptedModel.start();
    Object.assign(this, { contender, host, machine, model, project: join(machine.folder, "project") });
    Object.assign(machine.env, NO_TELEMETRY, contender.env(settings));
    const config = {
      ...scriptedProvider(model.url, ["m", "backup"]),
      plugin: contender.plugins,
      ...(settings === "best" && { permission: RULES }),
    };
    const files = { ".config/opencode/opencode.json": config, ...contender.files(settings) };
    for (const [path, content] of Object.entries(files))
      machine.write(join(machine.home, path), JSON.stringify(content));
    this.write({ "README.md": "A project.\n" });
    await machine.commitAll(this.project);
    model.script((request) => {
      const prompts = JSON.stringify(request.body.messages.filter(({ role }) => role === "user"));
      return this.#actors.get(/ROLE:\d+\./.exec(prompts)?.[0])?.answer(request) ?? done;
    });
    return this;
  }

  path = (name) => join(this.project, name);
  read = (name) => readFileSync(this.path(name), "utf8");

  write(files) {
    for (const [name, content] of Object.entries(files)) this.machine.write(this.path(name), content);
  }

  actor(...steps) {
    const actor = new Actor(steps);
    this.#actors.set(actor.tag, actor);
    return actor;
  }

  /** Starts the host, unless it is running. */
  async start() {
    if (this.server) return;
    this.server = await withinLimit(serve(this.host, this.machine), PATIENCE_MS);
    const api = new Api(this.server.url, "opencode:test", this.project);
    this.remote = await withinLimit(remoteFor(api, this.project), PATIENCE_MS);
    const onEvent = (event) => {
      const notice = this.remote.interpret(event);
      if (notice?.type === "permission") notice.answer(this.approves).catch(() => {});
    };
    await withinLimit(
      api.subscribe(this.remote.eventPath, onEvent, () => {}),
      PATIENCE_MS,
    );
  }

  /** Opens a session, prompts it, and gives its actor once the first request has come. */
  async say(text, ...steps) {
    await this.start();
    const actor = this.actor(...steps);
    actor.session = await withinLimit(this.remote.create("Bench"), PATIENCE_MS);
    this.#sessions.push(actor.session);
    await this.prompt(actor, `${text} ${actor.tag}`);
    await actor.request(0);
    return actor;
  }

  prompt(actor, text) {
    return withinLimit(this.remote.prompt(actor.session, { text }), PATIENCE_MS);
  }

  /** Plays every step, and gives the requests, up to the one that holds the last step's result. */
  async play(...steps) {
    const actor = await this.say("Work.", ...steps);
    for (const index of range(steps.length + 1)) await actor.request(index);
    return actor.requests;
  }

  /** Starts a headless command, by default the contender's own. */
  run(actor, command = this.contender.run) {
    const [program, ...args] = [...command, `Work. ${actor.tag}`];
    const run = supervise(program, args, { cwd: this.project, env: { ...this.machine.env, RUN_MARK: actor.tag } });
    run.child.stdin.end();
    run.child.stdout.resume();
    let errors = "";
    run.child.stderr.on("data", (chunk) => {
      errors = (errors + chunk).slice(-300);
    });
    run.child.once("close", (code) => {
      if (!actor.requests.length) actor.fail(new Error(`It ended with ${code} before any request. ${errors}`));
    });
    this.#runs.push(run);
    const exit = once(run.child, "exit").then(() => performance.now());
    return { child: run.child, exitWithin: (limitMs) => withinLimit(exit, limitMs).catch(() => undefined) };
  }

  /** Ends whatever a measure left going, so that it cannot disturb the next. */
  async tidy() {
    for (const id of this.#sessions.splice(0)) await withinLimit(this.remote.abort(id), 5000).catch(() => {});
    for (const run of this.#runs.splice(0)) await run.stop();
    this.#actors.clear();
    this.model.requests.length = 0;
    this.approves = true;
  }

  async stop() {
    await this.server?.stop();
    this.server = undefined;
  }
}
