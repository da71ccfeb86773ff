import { cpSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { packageRoot } from "../../src/core/system/paths.ts";
import { CLI } from "../harness/machine.ts";
import { onEachHost } from "../harness/real-hosts/world.ts";
import { Terminal } from "../harness/terminal.ts";

const CONFIG = "~/.config/opencode/opencode.json";

async function findings(world) {
  const report = JSON.parse((await world.belay(["doctor", "--json"])).stdout);
  return report.findings.map(({ check, problem }) => `${check}: ${problem}`);
}

onEachHost((scenario, host) => {
  scenario(
    "installed from a package runner's folder that is then deleted, Belay loads, and doctor checks the models",
    async (world) => {
      const runner = join(world.machine.home, ".npm/_npx/0f");
      const copy = join(runner, "node_modules/belay-harness");
      for (const name of ["dist", "package.json"])
        cpSync(join(packageRoot(), name), join(copy, name), { recursive: true });
      symlinkSync(join(packageRoot(), "node_modules"), join(copy, "node_modules"));
      world.write({ [CONFIG]: {} });
      await world.machine.start(process.execPath, [join(copy, "dist/cli.js"), "install", "--yes"]).done;
      rmSync(runner, { recursive: true });
      expect(world.read(CONFIG)).toContain(world.machine.stateFolder);

      world.configure({ agents: { oracle: { model: "mock/n" }, oracel: { temperature: 1 } } });
      expect(await findings(world)).toEqual([
        expect.stringMatching(/^agents: agents.oracel names no agent/),
        expect.stringMatching(/^models: .*mock\/n/),
      ]);
      if (host.name !== "opencode-2") return;
      world.write({ [join(world.machine.stateFolder, "package/node_modules/belay-harness/dist/opencode.js")]: "(" });
      expect(await findings(world)).toEqual(["opencode: OpenCode starts, but does not load Belay."]);
    },
    { alone: true },
  );
});

onEachHost(
  (scenario) => {
    scenario("in a terminal, the installer shows its changes and the models, and asks before each", async (world) => {
      const before = '{ "plugin": ["./oh-my-openagent"] }';
      world.write({ [CONFIG]: before });
      const command = ["/bin/sh", "-c", '"$0" "$1" install; "$0" "$1" doctor; read _', process.execPath, CLI];
      const terminal = await Terminal.open(world.machine, world.project, command, { columns: 110, rows: 60 });
      onTestFinished(terminal.close);
      await terminal.shows(/Edit ~\/.config\/opencode\/opencode.json/, /oracle +mock\/m/, /Add Belay to opencode\?/);
      expect(world.read(CONFIG)).toBe(before);
      terminal.type("y\r");
      await terminal.shows(/Switch off oh-my-openagent\?/);
      terminal.type("y\r");
      await terminal.shows(/Added Belay/, /Switched off/, /No faults\./);
      expect(world.model.requests).toEqual([]);
    });
  },
  ["opencode-2"],
);

onEachHost(
  (scenario, host) => {
    scenario("doctor sees that the host runs the plugin, and when its program is gone", async (world) => {
      world.write({ [CONFIG]: {} });
      expect(await findings(world)).toEqual([]);
      const manifest = host.name === "codex" ? "codex/mcp.json" : ".claude-plugin/plugin.json";
      const file = join(world.machine.stateFolder, "marketplace/belay", manifest);
      world.write({ [file]: world.read(file).replace(process.execPath, "/gone/node") });
      expect(await findings(world)).toEqual([`${host.name}: The plugin runs /gone/node, which is gone.`]);
      if (host.name !== "codex") return;
      const config = "~/.codex/config.toml";
      world.write({ [config]: `${world.read(config)}\n[plugins."omo@sisyphuslabs"]\nenabled = true\n` });
      await world.belay(["install", "--yes", "--disable-incumbent"]);
      expect(world.read(config)).toMatch(/sisyphuslabs"\]\nenabled = false/);
    });
  },
  ["codex", "claude"],
);
