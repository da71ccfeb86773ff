import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, test } from "vitest";
import { git } from "../../src/core/system/git.ts";
import { packageRoot } from "../../src/core/system/paths.ts";
import { Machine } from "../harness/machine.ts";
import { onEachHost } from "../harness/real-hosts/world.ts";

const folder = mkdtempSync(join(tmpdir(), "belay-package-"));
afterAll(() => rmSync(folder, { recursive: true, force: true }));

// npm keeps the real environment, which says where its registry is.
const npm = (cwd, ...args) => promisify(execFile)("npm", [...args, "--prefer-offline", "--no-audit"], { cwd });

/** A copy of the checkout to pack or clone, so that its build leaves alone the one that other tests are using. */
async function copyOfCheckout(name) {
  const copy = join(folder, name);
  const files = await git(packageRoot(), "ls-files", "--cached", "--others", "--exclude-standard", "-z");
  for (const file of files.split("\0").filter((file) => file && existsSync(join(packageRoot(), file)))) {
    cpSync(join(packageRoot(), file), join(copy, file));
  }
  return copy;
}

const sources = {
  async "npm pack"() {
    const copy = await copyOfCheckout("packed");
    cpSync(join(packageRoot(), "dist"), join(copy, "dist"), { recursive: true });
    await npm(copy, "pkg", "delete", "scripts.prepare");
    await npm(copy, "pack");
    return join(
      copy,
      readdirSync(copy).find((file) => file.endsWith(".tgz")),
    );
  },
  async "a git URL"() {
    const copy = await copyOfCheckout("repository");
    const machine = new Machine();
    await machine.commitAll(copy);
    machine.remove();
    return `git+file://${copy}`;
  },
};

const installed = {};
async function install(source) {
  const prefix = mkdtempSync(join(folder, "prefix-"));
  await npm(folder, "install", "--global", "--prefix", prefix, await sources[source]());
  expect(existsSync(join(prefix, "lib/node_modules/belay-harness/node_modules/esbuild"))).toBe(false);
  return prefix;
}

onEachHost((scenario, host) => {
  for (const source of Object.keys(sources)) {
    scenario(`installed from ${source}, belay install and belay run work`, async (world) => {
      installed[source] ??= install(source);
      const prefix = await installed[source];
      const belay = (...args) => world.machine.start(join(prefix, "bin", "belay"), args, { cwd: world.project }).done;

      expect((await belay("install", "--host", "opencode", "--yes")).code).toBe(0);
      expect(world.read("~/.config/opencode/opencode.json")).toContain(`${prefix}/lib/node_modules/belay-harness"`);
      world.model.script({ text: "Done." }, host.shell("touch made"), { text: "Done." });
      const { stdout } = await belay("run", "--json", "--check", "test -f made", "make it");
      expect(JSON.parse(stdout)).toMatchObject({ verified: true, messageCount: 3 });
    });
  }
});

test("the demo runs the main job and says that its model is scripted", async ({ onTestFinished }) => {
  const machine = new Machine();
  onTestFinished(() => machine.remove());
  const { code, stdout, stderr } = await machine.belay(["demo"]);
  expect(stdout).toMatch(/scripted.*\+ {2}for \(let i = 0/s);
  expect(stderr).toMatch(/continuing: `npm test` failed.*npm test passed/s);
  expect(code).toBe(0);
});
