import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { Belay } from "../../src/core/belay.ts";
import { runTool } from "../../src/core/tools/run.ts";
import { Machine } from "./machine.ts";

/** A project in a temporary home, for quick tests of features with no real host. Paths may start with `~/`. */
export function tempProject(files = {}) {
  const machine = new Machine();
  const directory = join(machine.folder, "project");
  const resolve = (path) => (path.startsWith("~/") ? join(machine.home, path.slice(2)) : join(directory, path));
  const opened = [];
  mkdirSync(directory);
  vi.stubEnv("HOME", machine.home);
  for (const name of ["XDG_CONFIG_HOME", "XDG_STATE_HOME", "CLAUDE_CONFIG_DIR", "OPENCODE_CONFIG_DIR"])
    vi.stubEnv(name, "");
  onTestFinished(async () => {
    for (const belay of opened) await belay.dispose();
    vi.unstubAllEnvs();
    machine.remove();
  });

  const project = {
    machine,
    directory,
    resolve,
    read: (path) => readFileSync(resolve(path), "utf8"),
    write(more) {
      for (const [path, content] of Object.entries(more)) {
        machine.write(
          resolve(path),
          typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content),
        );
      }
    },
    commit: () => machine.commitAll(directory),
    cli: (args, options) => machine.belay(args, { cwd: directory, ...options }),
    /** Starts Belay on a host that only records what it is asked. */
    open(features, host = {}) {
      const seen = { notices: [], sent: [], permits: [] };
      const belay = new Belay(directory, features, {
        agents: async () => [{ name: "reader", canEdit: false }],
        notify: async (_session, text) => void seen.notices.push(text),
        send: async (_session, text) => void seen.sent.push(text),
        ...host,
        can: { act: true, wake: true, ...host.can },
      });
      opened.push(belay);
      const main = belay.session(`session-${opened.length}`);
      /** Calls a tool behind the gateway. */
      async function call(
        tool,
        args = {},
        { session = main, signal = new AbortController().signal, refuse = () => false } = {},
      ) {
        const permit = async (request) => {
          seen.permits.push(request);
          if (refuse(request)) throw new Error("The host refused.");
        };
        const gateway = belay.tools.find(({ name }) => name === "belay");
        return (await runTool(gateway, { tool, args }, { session, callId: "call", signal, permit })).output;
      }
      return { ...seen, belay, session: main, call };
    },
  };
  project.write(files);
  return project;
}
