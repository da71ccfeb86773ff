import {
  chmodSync,
  cpSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packageRoot } from "../../src/core/system/paths.ts";
import { pluginSpec } from "../../src/hosts/opencode/server.ts";
import { Machine } from "../harness/machine.ts";

const SPEC = JSON.stringify(pluginSpec());

function setUp(name = "opencode.jsonc") {
  const machine = new Machine();
  onTestFinished(() => machine.remove());
  const install = (...flags) => machine.belay(["install", "--host", "opencode", "--yes", ...flags]);
  const uninstall = (...flags) => machine.belay(["uninstall", "--yes", ...flags]);
  return { machine, install, uninstall, file: join(machine.home, ".config/opencode", name) };
}

// ⟦ and ⟧ enclose what the install adds.
test.each([
  `{⟦"plugin": [${SPEC}]⟧}`,
  `\xEF\xBB\xBF{\r\n\t// "plugin": ["old"], caf\xE9\r\n\t"model": "a/b"⟦,\r\n\t"plugin": [${SPEC}]⟧, // mine\r\n}\r\n`,
  `{\n  "plugin": [\n    ["other", { "a": 1 }]⟦,\n    ${SPEC}⟧ /* last */\n  ]\n}`,
  `{ "plugin": [⟦${SPEC}⟧ /* none */ ] }`,
  `{ "plugin": [⟦${SPEC}⟧] }`,
  `{ "plugin": ["ignored"], "plugin": ["used"⟦, ${SPEC}⟧] }`,
  `// Nothing yet⟦\n{\n  "plugin": [${SPEC}]\n}\n⟧`,
])("install adds its entry, uninstall takes it out, and both keep every other byte of %j", async (marked) => {
  const { machine, install, uninstall, file } = setUp();
  machine.write(file, Buffer.from(marked.replace(/⟦.*⟧/s, ""), "latin1"));
  for (const _ of ["first", "again"]) {
    expect((await install()).code).toBe(0);
    expect(readFileSync(file, "latin1")).toBe(marked.replace(/[⟦⟧]/g, ""));
  }
  await uninstall();
  expect(readFileSync(file, "latin1")).toBe(marked.replace(/⟦.*⟧/s, ""));
  expect(existsSync(join(file, "../tui.json"))).toBe(false);
});

test("install creates the config, and writes through a symlink with its mode kept", async () => {
  const { machine, install, file } = setUp("opencode.json");
  await install();
  expect(JSON.parse(readFileSync(file, "utf8")).plugin).toEqual([pluginSpec()]);

  const dotfile = join(machine.home, "dotfiles/opencode.jsonc");
  machine.write(dotfile, '{"plugin":[]}');
  chmodSync(dotfile, 0o600);
  symlinkSync(dotfile, `${file}c`);
  await install();
  expect([lstatSync(`${file}c`).isSymbolicLink(), statSync(dotfile).mode & 0o777]).toEqual([true, 0o600]);
  expect(readFileSync(dotfile, "utf8")).toContain(SPEC);
});

test("install names a config that does not parse, and leaves it alone", async () => {
  const { machine, install, file } = setUp();
  machine.write(file, '{\n"a": }');
  expect(await install()).toMatchObject({ code: 1, stderr: expect.stringContaining(`${file}:2`) });
  expect(readFileSync(file, "utf8")).toBe('{\n"a": }');
});

test("install lists the sidebar for OpenCode 1, without getting in the way of the host's own move of a theme", async () => {
  const { machine, install, file } = setUp("tui.json");
  machine.write(file, '{ "theme": "nord" // mine\r\n}');
  await install();
  expect(readFileSync(file, "utf8")).toBe(`{ "theme": "nord", "plugin": [${SPEC}] // mine\r\n}`);

  rmSync(file);
  machine.write(file.replace("tui.json", "opencode.json"), '{ "theme": "nord" }');
  await install();
  expect([existsSync(file), readFileSync(`${file}c`, "utf8")]).toEqual([false, expect.stringContaining(SPEC)]);
});

test.each([
  [`{"plugin": [${SPEC}, "later"], "model": "a/b"}`, '{"plugin": [ "later"], "model": "a/b"}'],
  [`{"plugin": ["a", // mine\n[${SPEC}, {}], "b"]}`, '{"plugin": ["a" // mine\n, "b"]}'],
  [`{"plugin": [${SPEC},], "model": "a/b"}`, '{ "model": "a/b"}'],
  [`{"plugin": ["a", ${SPEC}, /* off for Belay: "x" */ "b"]}`, '{"plugin": ["a", /* off for Belay: "x" */ "b"]}'],
  ['{"plugins": [{"package": "belay-harness@1"}, "belay"]}', '{"plugins": [ "belay"]}'],
])("uninstall keeps the edits in %j", async (edited, left) => {
  const { machine, install, uninstall, file } = setUp("opencode.json");
  await install();
  machine.write(file, edited);
  await uninstall();
  expect(readFileSync(file, "utf8")).toBe(left);
});

test("a dry run writes nothing, nothing is asked without a terminal, and only --purge deletes the state", async () => {
  const { machine, install, uninstall, file } = setUp("opencode.json");
  expect((await install("--dry-run")).stdout).toContain("Create ~/.config/opencode/opencode.json");
  expect(await machine.belay(["install", "--host", "opencode"])).toMatchObject({ code: 2, stdout: "" });
  expect([existsSync(file), existsSync(machine.stateFolder)]).toEqual([false, false]);
  await install();
  await uninstall();
  expect(existsSync(machine.stateFolder)).toBe(true);
  machine.write(join(machine.stateFolder, "worktrees/kept/work.txt"), "unmerged");
  expect((await uninstall("--purge")).stdout).toContain("except the unmerged work");
  expect(readdirSync(machine.stateFolder, { recursive: true }).sort()).toEqual([
    "worktrees",
    "worktrees/kept",
    "worktrees/kept/work.txt",
  ]);
  rmSync(join(machine.stateFolder, "worktrees/kept"), { recursive: true });
  await uninstall("--purge");
  expect(existsSync(machine.stateFolder)).toBe(false);
});

test("the incumbent is switched off only when told, both harnesses' settings stay, and uninstall undoes it", async () => {
  const { machine, install, uninstall, file } = setUp();
  const original = '{\n  "plugin": [\n    ["oh-my-openagent@latest", {"a": 1}],\n    "other"\n  ]\n}';
  const settings = ["opencode/oh-my-openagent.json", "belay/belay.jsonc"].map((name) => join(file, "../..", name));
  machine.write(file, original);
  for (const name of settings) machine.write(name, '{ "checks": [] } // mine');

  expect((await install()).stderr).toContain("oh-my-openagent is still on");
  expect(readFileSync(file, "utf8")).not.toContain("/*");
  expect((await install("--disable-incumbent")).stdout).toMatch(/already in.*Switched off/s);
  expect(readFileSync(file, "utf8")).toContain('/* off for Belay: ["oh-my-openagent@latest", {"a": 1}], */');
  const again = await install("--disable-incumbent");
  expect(again.stdout + again.stderr).not.toMatch(/Added|oh-my/);
  await uninstall();
  expect(readFileSync(file, "utf8")).toBe(original);
  for (const name of settings) expect(readFileSync(name, "utf8")).toBe('{ "checks": [] } // mine');
});

test("update pulls a clone, refreshes the host with the new code, and takes no package name", async () => {
  const { machine, file } = setUp("opencode.json");
  const [origin, clone] = ["origin", "clone"].map((name) => join(machine.folder, name));
  const sh = (script) => machine.start("/bin/sh", ["-c", script], { cwd: machine.folder }).done;
  cpSync(join(packageRoot(), "dist"), join(origin, "dist"), { recursive: true });
  symlinkSync(join(packageRoot(), "node_modules"), join(machine.folder, "node_modules"));
  machine.write(join(origin, "package.json"), '{"name": "belay-harness", "type": "module"}');
  machine.write(join(origin, "package-lock.json"), '{"lockfileVersion": 3, "packages": {"": {}}}');
  await machine.commitAll(origin);
  await sh("git clone -q origin clone");
  machine.write(file, '{"plugin": ["belay-harness@0"]}');
  machine.write(join(origin, "news"), "");
  await machine.commitAll(origin);

  expect(await sh("node clone/dist/cli.js update")).toMatchObject({ code: 0 });
  expect(existsSync(join(clone, "news"))).toBe(true);
  expect(readFileSync(file, "utf8")).toBe(`{"plugin": ["file://${clone}"]}`);

  await sh("mkdir -p lib/node_modules && rm -rf clone/.git && mv clone lib/node_modules/belay-harness");
  const update = (flags) => sh(`node lib/node_modules/belay-harness/dist/cli.js update --dry-run ${flags}`);
  for (const flags of ["", "--from belay", "--from belay-harness@latest"]) {
    expect(await update(flags)).toMatchObject({ code: 2, stdout: "" });
  }
  machine.write(join(machine.folder, "lib/node_modules/belay-harness/dist/source.txt"), `git+file://${origin}`);
  expect((await update("")).stdout).toContain(`npm install --global --prefix ${machine.folder} git+file://${origin}`);
});

test.each(["codex", "claude"])(
  "without %s on PATH, install leaves nothing, and uninstall still works",
  async (host) => {
    const { machine, uninstall } = setUp();
    const market = join(machine.stateFolder, "marketplace");
    const refused = await machine.belay(["install", "--host", host, "--yes"]);
    expect([refused.code, refused.stderr, existsSync(market)]).toEqual([1, expect.stringContaining("PATH"), false]);

    machine.write(join(market, "belay", host, "hooks.json"), "{}");
    machine.write(
      join(machine.home, ".pi/agent/extensions/belay.ts"),
      "// Written by Belay. `belay uninstall` removes it.",
    );
    expect(await machine.belay(["install", "--yes"])).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("to pi"),
    });
    expect(await uninstall()).toMatchObject({ code: 0, stdout: expect.stringContaining("still list the plugin") });
    expect(existsSync(market)).toBe(false);
  },
);
