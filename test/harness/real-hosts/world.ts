import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, onTestFailed, test } from "vitest";
import { Journal } from "../../../src/core/store/journal.ts";
import { Store } from "../../../src/core/store/store.ts";
import { scriptedProvider } from "../../../src/demo/sandbox.ts";
import { ScriptedModel } from "../../../src/demo/scripted-model.ts";
import { pluginSpec } from "../../../src/hosts/opencode/server.ts";
import { CLI, Machine } from "../machine.ts";
import { Project } from "../project.ts";
import { Chat, serve } from "./chat.ts";
import { hostsAmong, OPENCODES } from "./hosts.ts";
import { PluginChat } from "./plugin-chat.ts";

/** A machine with Belay installed, and one host server that starts when a scenario first chats. */
class Desk {
  constructor(host) {
    this.host = host;
    this.machine = new Machine(host);
    this.machine.write(
      join(this.machine.home, ".config/opencode/opencode.json"),
      JSON.stringify({ plugin: [pluginSpec()] }),
    );
  }

  /** Installs Belay as a user would, in a host that takes it as a plugin. */
  async install() {
    this.installed ??= this.machine.belay(["install", "--host", this.host.driver, "--yes", "--trust-hooks"]);
    const { code, stderr } = await this.installed;
    if (code) throw new Error(stderr);
  }

  server() {
    this.started ??= serve(this.host, this.machine);
    return this.started;
  }

  async stopServer() {
    await (await this.started)?.stop();
    this.started = undefined;
  }

  /** Kills the server as `kill -9` does. The next chat starts another. */
  async killServer() {
    const { child } = await this.server();
    child.kill("SIGKILL");
    await once(child, "exit");
    await this.stopServer();
  }

  async close() {
    await this.stopServer();
    this.machine.remove();
  }
}

/** One scenario's project, scripted model and user. */
class World extends Project {
  #cleanups = [];

  static async create(desk, installed) {
    const project = join(mkdtempSync(join(desk.machine.folder, "work-")), "project");
    const world = Object.assign(new World(desk.machine, project), { desk, host: desk.host, project });
    world.model = await ScriptedModel.start();
    world.store = new Store(desk.machine.stateFolder);
    world.journal = new Journal(world.store);
    world.configureHost({});
    if (desk.host.translate) world.model.translate = desk.host.translate;
    if (desk.host.configure && installed) await desk.install();
    await world.commit();
    return world;
  }

  /** Files in the home folder, which other scenarios share, go at the end. */
  write(files) {
    super.write(files);
    for (const path of Object.keys(files)) {
      if (path.startsWith("~/")) this.#cleanups.push(() => rmSync(this.resolve(path), { force: true }));
      if (path.startsWith(".opencode/")) this.machine.seedOpenCodeFolder(this.resolve(".opencode"));
    }
  }

  /** Sets the host's config for this project. The scripted model serves every id in `models`. */
  configureHost(settings, models = ["m"]) {
    if (this.host.configure) return this.host.configure(this, settings, models);
    this.write({
      "opencode.json": {
        $schema: "https://opencode.ai/config.json",
        ...scriptedProvider(this.model.url, models),
        ...settings,
      },
    });
  }

  /** Starts `belay run --json` with a host of its own. `leftovers()` lists what is still alive of all that it started. */
  startRun(args, options = {}) {
    const env = { RUN_MARK: this.project, ...options.env };
    const { child, done } = this.machine.start(
      process.execPath,
      [CLI, "run", "--json", "--host", this.host.driver, ...args],
      {
        cwd: this.project,
        ...options,
        env,
      },
    );
    this.#cleanups.push(() => child.kill());
    return {
      child,
      done: done.then((ended) => ({ ...ended, result: ended.stdout ? JSON.parse(ended.stdout) : undefined })),
      leftovers: () => this.machine.processesWith(`RUN_MARK=${this.project}`),
    };
  }

  /** `belay run --json`, attached to the shared server, which saves starting a host. */
  async run(args, options = {}) {
    if (this.host.connect) return this.startRun(args, options).done;
    const { url } = await this.desk.server();
    return this.startRun(["--attach", url, ...args], {
      ...options,
      env: { OPENCODE_SERVER_PASSWORD: "test", ...options.env },
    }).done;
  }

  /** Opens a new interactive session, or the one with this id. */
  async chat(id) {
    if (this.host.connect) {
      const chat = await PluginChat.open(this);
      this.#cleanups.push(chat.close);
      return chat;
    }
    const chat = await Chat.open(this, await this.desk.server(), id);
    this.#cleanups.push(() => chat.remote.abort(chat.id).then(chat.close, chat.close));
    return chat;
  }

  async close() {
    for (const cleanup of this.#cleanups) await cleanup();
    await this.model.close();
    this.store.close();
  }
}

/**
 * Defines scenarios once and runs them on both OpenCodes, or on the hosts that `names` lists. A file's scenarios share a
 * home folder and a server, each with a project of its own; `{ alone: true }` gives one a machine to itself.
 * `scenario.withPi` defines one that runs on Pi as well.
 */
export function onEachHost(define, names = OPENCODES) {
  for (const host of hostsAmong([...new Set([...names, "pi"])])) {
    const isListed = names.includes(host.name);
    const scenarios = [];
    const add = (...scenario) => void scenarios.push(scenario);
    define(
      Object.assign((...scenario) => isListed && add(...scenario), { withPi: add }),
      host,
    );
    if (!scenarios.length) continue;
    describe(host.name, () => {
      let shared = null;
      afterAll(() => shared?.close());
      for (const [name, play, { alone = false, installed = true } = {}] of scenarios)
        test(name, async ({ onTestFinished }) => {
          if (!alone) shared ??= new Desk(host);
          const desk = alone ? new Desk(host) : shared;
          const world = await World.create(desk, installed);
          let trace = "";
          onTestFailed(() => console.error(trace));
          onTestFinished(async ({ task }) => {
            const log = "~/.local/state/belay/belay.log";
            const requests = world.model.requests.map(({ news }, index) => `request ${index}: ${news.slice(0, 500)}`);
            trace = [...requests.slice(-8), world.exists(log) ? world.read(log).slice(-2000) : ""].join("\n");
            await world.close();
            // A scenario that failed may have left the shared machine in any state.
            if (!alone && task.result.state !== "fail") return;
            await desk.close();
            if (desk === shared) shared = null;
          });
          await play(world);
        });
    });
  }
}
