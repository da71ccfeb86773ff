import { chmodSync, existsSync, lstatSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { pluginSpec } from "../../src/hosts/opencode/server.ts";
import { Machine } from "../harness/machine.ts";

const SPEC = JSON.stringify(pluginSpec());

function setUp(name = "opencode.jsonc") {
  const machine = new Machine();
  onTestFinished(() => machine.remove());
  const install = () => machine.belay(["install", "--host", "opencode", "--yes"]);
  return { machine, install, file: join(machine.home, ".config/opencode", name) };
}

// ⟦ and ⟧ enclose what the install adds.
test.each([
  `{⟦"plugin": [${SPEC}]⟧}`,
  `\xEF\xBB\xBF{\r\n\t// "plugin": ["old"], caf\xE9\r\n\t"model": "a/b"⟦,\r\n\t"plugin": [${SPEC}]⟧, // mine\r\n}\r\n`,
  `{\n  "plugin": [\n    ["other", { "a": 1 }]⟦,\n    ${SPEC}⟧ /* last */\n  ]\n}`,
  `{ "plugin": [⟦${SPEC}⟧ /* none */ ] }`,
])("install adds its entry and keeps every other byte of %j", async (marked) => {
  const { machine, install, file } = setUp();
  machine.write(file, Buffer.from(marked.replace(/⟦.*⟧/s, ""), "latin1"));
  for (const _ of ["first", "again"]) {
    expect((await install()).code).toBe(0);
    expect(readFileSync(file, "latin1")).toBe(marked.replace(/[⟦⟧]/g, ""));
  }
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
