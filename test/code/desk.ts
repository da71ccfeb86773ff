import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { packageRoot } from "../../src/core/system/paths.ts";
import { codegraph } from "../../src/features/codegraph/index.ts";
import { edit } from "../../src/features/edit/index.ts";
import { lsp } from "../../src/features/lsp/index.ts";
import { structural } from "../../src/features/structural/index.ts";
import { bareHost } from "../../src/hosts/mcp/bare.ts";
import { pinnedProgram } from "../../src/hosts/pinned.ts";
import { tempProject } from "../harness/in-process/index.ts";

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

/** A user's machine with one project, and Belay's code tools in this process. It ends with the test. */
export class Desk {
  /** The permission requests that the host refuses. */
  refuses = (_request) => false;

  static async open(files, { programs = [], path = [], config = {} } = {}) {
    const desk = new Desk();
    const project = tempProject(files, "my project");
    const { machine, directory, read } = project;
    const bin = join(machine.folder, "bin");
    mkdirSync(bin);
    for (const name of programs) symlinkSync(PROGRAMS[name](), join(bin, name));
    machine.env.PATH = [bin, ...path, machine.env.PATH].join(":");
    // A loaded machine must not turn an answer into a late one.
    const language_servers = { edit_wait_seconds: 25, ...config.language_servers };
    project.configure({ ...config, language_servers });
    await project.commit();

    for (const name of Object.keys(process.env)) vi.stubEnv(name, undefined);
    for (const [name, value] of Object.entries(machine.env)) vi.stubEnv(name, value);
    const host = project.open([edit, lsp, structural, codegraph], { can: bareHost.can });
    const { belay, session, notices } = host;
    const write = (more) => project.write(more);
    Object.assign(desk, { machine, project: directory, read, write, host, belay, session, notices });
    onTestFinished(async () => {
      await desk.belay.dispose();
      rmSync(join(machine.stateFolder, "lsp"), { recursive: true, force: true });
      await expect.poll(() => desk.processes()).toEqual([]);
    });
    return desk;
  }

  /** Runs a tool behind the gateway, and gives its result or its error. */
  call(name, args = {}) {
    const context = this.host.context({ refuse: this.refuses });
    const tool = this.belay.kit.rareTools.find((candidate) => candidate.name === name);
    return this.belay.calls.runWithHooks(tool, args, context).then(
      ({ output }) => output,
      (error) => `Error: ${error.message}`,
    );
  }

  /** Plays one of the host's own tools, and gives what Belay adds to its result. */
  async hostTool(kind, names, act = () => {}, { output = "", session = this.session } = {}) {
    const paths = names.map((name) => join(this.project, name));
    const call = { id: this.host.context().callId, name: kind, kind, args: {}, paths };
    await this.belay.calls.before(session, call);
    act();
    return (await this.belay.calls.after(session, call, output))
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
    await expect.poll(async () => (said ||= await this.hostTool("search", []))).not.toBe("");
    return said;
  }

  processes = (text) => this.machine.running(text);
}
