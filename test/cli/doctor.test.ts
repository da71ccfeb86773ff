import { spawn } from "node:child_process";
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Store } from "../../src/core/store/store.ts";
import { supervise } from "../../src/core/system/processes.ts";
import { pluginSpec } from "../../src/hosts/opencode/server.ts";
import { Machine } from "../harness/machine.ts";

const HOST = ".config/opencode/opencode.json";
const USER = ".config/belay/belay.jsonc";

/** A healthy set-up with `files` laid over it, and a PATH that holds only git. */
function setUp(files = {}) {
  const machine = new Machine();
  onTestFinished(() => machine.remove());
  for (const folder of ["project", "bin"]) mkdirSync(join(machine.home, folder));
  symlinkSync("/usr/bin/git", join(machine.home, "bin/git"));
  machine.env.PATH = join(machine.home, "bin");
  for (const [path, content] of Object.entries({ [HOST]: { plugin: [pluginSpec()] }, ...files })) {
    machine.write(join(machine.home, path), typeof content === "string" ? content : JSON.stringify(content));
  }
  const doctor = (...flags) => machine.belay(["doctor", "--no-load", "-d", "project", ...flags]);
  /** Expects exactly these findings, each as `level check: problem → fix`. */
  async function finds(...patterns) {
    const { code, stdout } = await doctor("--json");
    const found = JSON.parse(stdout).findings.map((it) => `${it.level} ${it.check}: ${it.problem} → ${it.fix}`);
    expect(found).toEqual(expect.arrayContaining(patterns.map((pattern) => expect.stringMatching(pattern))));
    expect([found.length, code], found.join("\n")).toEqual([patterns.length, 1]);
  }
  return { machine, doctor, finds };
}

test("doctor is quiet on a healthy set-up, with a supervised process at work", async () => {
  const { machine, doctor } = setUp({ [USER]: { checks: ["true"] } });
  onTestFinished(supervise("/bin/sleep", ["60"], { cwd: machine.home, env: machine.env }).stop);
  expect(await doctor()).toMatchObject({ code: 0, stderr: "", stdout: expect.stringMatching(/^No faults\. .*\n$/) });
});

test("doctor names each of many faults at once, with its fix", async () => {
  const { machine, finds } = setUp({
    [HOST]: { plugin: ["oh-my-opencode@latest", "/gone/belay-harness", "../../_npx/1/node_modules/belay-harness"] },
    "_npx/1/node_modules/belay-harness/package.json": {},
    [USER]: {
      disabled_hoks: [],
      continuation: { max_rounds: "many" },
      model_profile: "cheap",
      agent_definitions: ["./nobody.md"],
      agents: { oracle: { prompt: "file://./missing.md", category: "quik" } },
      tmux: { enabled: true },
      websearch: { provider: "tavily" },
      mcp: { servers: { db: { command: "no-such-server" }, docs: { url: "localhost:1" } } },
      lsp: { mine: { command: ["no-such-ls"], extensions: [".x"] }, half: { extensions: [".y"] } },
    },
    ".omo/omo.jsonc": '{\n"agents": }',
    ".claude.json": "{",
    "project/.belay/belay.jsonc": { checks: ["make"] },
    "project/.claude/settings.json": "{",
    "project/go.mod": "module a",
    "project/main.go": "package main",
  });
  const orphan = spawn("/bin/sleep", ["60"], { env: { ...machine.env, BELAY_SUPERVISED_0: "1" } });
  onTestFinished(() => void orphan.kill());
  await finds(
    /fault opencode: .*oh-my-openagent too.* → .*--disable-incumbent/,
    /fault opencode: .*\/gone\/belay-harness, which is gone.* → .*belay install/,
    /fault opencode: .*_npx.*temporary folder.* → .*belay install/,
    /fault opencode: Two copies.* → Remove/,
    /fault config: .*belay.jsonc:1: .*disabled_hoks.*"disabled_hooks"/,
    /fault config: .*continuation.max_rounds/,
    /fault config: .*omo.jsonc:2: .*whole file/,
    /fault start-up: .*no profile "cheap"/,
    /fault start-up: .*nobody.md/,
    /fault start-up: .*agents.oracle.prompt is ignored/,
    /fault agents: .*names no category.*"quick"/,
    /fault tmux: .* → Install tmux/,
    /fault mcp: .*TAVILY_API_KEY.* → .*disabled_mcps/,
    /fault mcp: .*no program no-such-server.* → Install/,
    /fault mcp: .*"docs".*no http address/,
    /fault mcp: .*\.claude\.json.*not valid JSON/,
    /fault lsp: .*no program no-such-ls.* → .*lsp.mine.command/,
    /fault lsp: .*"half" needs a command/,
    /warning lsp: .*\.go files.* → .*gopls/,
    /fault trust: .*checks in .*belay.jsonc.* → .*belay trust/,
    /fault trust: .*settings.json/,
    new RegExp(`fault processes: .*sleep 60.* → .*kill ${orphan.pid}`),
  );
});

test.each([
  ["a broken host config", { [HOST]: '{\n"plugin": [}' }, /fault opencode: .*opencode.json:2.* → Correct/],
  ["no host", { [HOST]: {} }, /fault hosts: No host.* → .*belay install/],
  ["a blocked state folder", { ".local/state/belay": "a file" }, /fault store: .*not a folder.* → .*XDG_STATE_HOME/],
  [
    "a damaged store",
    { ".local/state/belay/belay.db": "not a database".repeat(99) },
    /fault store: .* → .*move .*belay.db away/,
  ],
])("doctor names %s", (_, files, pattern) => setUp(files).finds(pattern));

test("doctor names a host without Belay, and a store from a newer Belay", async () => {
  const { machine, finds } = setUp();
  rmSync(join(machine.home, HOST));
  symlinkSync("/bin/true", join(machine.home, "bin/opencode"));
  await finds(/fault opencode: Belay is not in opencode.* → .*belay install --host opencode/);
  const store = new Store(machine.stateFolder);
  store.execute("PRAGMA user_version = 999");
  store.close();
  await finds(/fault store: .*newer Belay.* → .*belay update/);
});
