import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { Belay } from "../../src/core/belay.ts";
import { packageRoot } from "../../src/core/system/paths.ts";
import { codegraph } from "../../src/features/codegraph/index.ts";
import { edit } from "../../src/features/edit/index.ts";
import { lsp } from "../../src/features/lsp/index.ts";
import { structural } from "../../src/features/structural/index.ts";
import { bareHost } from "../../src/hosts/mcp/bare.ts";
import { pinnedProgram } from "../../src/hosts/pinned.ts";
import { Machine } from "../harness/machine.ts";

/** The real servers from npm, by the name of their program. */
export const PROGRAMS = {
  tsc: () => join(packageRoot(), "node_modules", ".bin", "tsc"),
  "typescript-language-server": () => pinnedProgram("language-servers", "typescript-language-server"),
  "pyright-langserver": () => pinnedProgram("language-servers", "pyright-langserver"),
};

/** The `lsp` setting for a scripted server of `.mock` files. */
export const mockServer = (mode) => ({
  mock: { command: [process.execPath, join(import.meta.dirname, "mock-server.js"), mode], extensions: [".mock"] },
});

export const eventually = (read) => expect.poll(read, { timeout: 30_000, interval: 50 });

/** A user's machine with one project, and Belay's code tools in this process. It ends with the test. */
export class Desk {
  notices = [];
  /** The permission requests that the host refuses. */
  refuses = (_request) => false;
  #calls = 0;

  static async open(files, { programs = [], path = [], config = {} } = {}) {
    const desk = new Desk();
    const machine = new Machine();
    const bin = join(machine.folder, "bin");
    mkdirSync(bin);
    for (const name of programs) symlinkSync(PROGRAMS[name](), join(bin, name));
    machine.env.PATH = [bin, ...path, machine.env.PATH].join(":");
    Object.assign(desk, { machine, project: join(machine.folder, "my project") });
    // A loaded machine must not turn an answer into a late one.
    const language_servers = { edit_wait_seconds: 25, ...config.language_servers };
    machine.write(join(machine.home, ".config/belay/belay.jsonc"), JSON.stringify({ ...config, language_servers }));
    desk.write(files);
    await machine.commitAll(desk.project);

    for (const name of Object.keys(process.env)) vi.stubEnv(name, undefined);
    for (const [name, value] of Object.entries(machine.env)) vi.stubEnv(name, value);
    const host = { ...bareHost, notify: async (_, text) => void desk.notices.push(text) };
    desk.belay = new Belay(desk.project, [edit, lsp, structural, codegraph], host);
    desk.session = desk.belay.session("one");
    onTestFinished(async () => {
      await desk.belay.dispose();
      vi.unstubAllEnvs();
      rmSync(join(machine.stateFolder, "lsp"), { recursive: true, force: true });
      await eventually(() => desk.processes()).toEqual([]);
      machine.remove();
    });
    return desk;
  }

  write(files) {
    for (const [name, text] of Object.entries(files)) this.machine.write(join(this.project, name), text);
  }

  read = (name) => readFileSync(join(this.project, name), "utf8");

  /** Runs a tool behind the gateway, and gives its result or its error. */
  call(name, args = {}) {
    const permit = async (request) => {
      if (this.refuses(request)) throw new Error("The host refuses.");
    };
    const context = {
      session: this.session,
      callId: `call-${this.#calls++}`,
      signal: new AbortController().signal,
      permit,
    };
    const tool = this.belay.rareTools.find((candidate) => candidate.name === name);
    return this.belay.runBehindGateway(tool, args, context).then(
      ({ output }) => output,
      (error) => `Error: ${error.message}`,
    );
  }

  /** Plays one of the host's own tools, and gives what Belay adds to its result. */
  async hostTool(kind, names, act = () => {}, { output = "", session = this.session } = {}) {
    const paths = names.map((name) => join(this.project, name));
    const call = { id: `call-${this.#calls++}`, name: kind, kind, args: {}, paths };
    await this.belay.onBeforeTool(session, call);
    act();
    return (await this.belay.onAfterTool(session, call, output))
      .slice(output.length)
      .replace(/<\/?belay>/g, "")
      .trim();
  }

  patch(files, options) {
    return this.hostTool("patch", Object.keys(files), () => this.write(files), options);
  }

  replace(name, from, to, options) {
    expect(this.read(name)).toContain(from);
    return this.patch({ [name]: this.read(name).replace(from, to) }, options);
  }

  /** What an edit's result says, or else the first of the later results to say something. */
  async heard(result) {
    let said = await result;
    await eventually(async () => (said ||= await this.hostTool("search", []))).not.toBe("");
    return said;
  }

  processes = (text) => processesOf(this.machine, text);
}

/** The live processes of a machine whose command line holds `text`. */
export function processesOf(machine, text = "") {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      const [environment, command] = ["environ", "cmdline"].map((file) => readFileSync(`/proc/${pid}/${file}`, "utf8"));
      const mine = /^\d+$/.test(pid) && environment.split("\0").includes(`HOME=${machine.home}`);
      return mine && command.replaceAll("\0", " ").includes(text) ? { pid: Number(pid), command } : [];
    } catch {
      return [];
    }
  });
}
