import { chmodSync, cpSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Tree } from "../../src/core/tree.ts";
import { Desk, mockServer } from "./desk.ts";

const { command } = mockServer("pull").mock;
const SCRIPT = `#!/bin/sh\nexec '${command.join("' '")}'\n`;
const trust = (desk) => desk.machine.belay(["trust", "--yes"], { cwd: desk.project });

function install(desk, path, script = SCRIPT) {
  desk.write({ [path]: script });
  chmodSync(join(desk.project, path), 0o755);
}

test("a server that the repository supplies waits for trust in its content, and the user is told once", async () => {
  const desk = await Desk.open({ "a.py": "x\n" });
  install(desk, "node_modules/.bin/pyright-langserver");
  // As `npm run` and direnv leave it.
  process.env.PATH = `${join(desk.project, "node_modules/.bin")}:${process.env.PATH}`;
  expect([await desk.replace("a.py", "x", "y"), await desk.replace("a.py", "y", "bad")]).toEqual(["", ""]);
  expect(await desk.call("lsp_diagnostics", { filePath: "a.py" })).toMatch(/pyright .* waits for .*belay trust/);
  expect(await desk.call("lsp_status")).toMatch(/^pyright in \.: waits/);
  expect([desk.processes(), desk.notices]).toEqual([[], [expect.stringMatching(/pyright.*belay trust/)]]);

  expect((await trust(desk)).stdout).toMatch(/language server pyright in .*pyright-langserver/);
  expect(await desk.call("lsp_diagnostics", { filePath: "a.py" })).toMatch(/^1 problem/);
  install(desk, "node_modules/.bin/pyright-langserver", `${SCRIPT}# changed\n`);
  expect(await desk.call("lsp_diagnostics", { filePath: "a.py" })).toMatch(/belay trust/);
});

test("a worktree has the servers that are trusted in the project, until it changes them or goes", async () => {
  const desk = await Desk.open({ "a.py": "x\n" });
  install(desk, "node_modules/.bin/pyright-langserver");
  await trust(desk);
  const folder = join(desk.machine.folder, "copy");
  cpSync(desk.project, folder, { recursive: true });
  desk.session.tree = new Tree(folder);
  expect(await desk.replace("../copy/a.py", "x", "bad")).toMatch(/introduced 1 error:\na.py\n1[a-z]{2} bad/);
  expect(await desk.call("lsp_status")).toMatch(/^pyright in \.: running/);
  install(desk, "../copy/node_modules/.bin/pyright-langserver", `${SCRIPT}# changed\n`);
  expect(await desk.call("lsp_diagnostics", { filePath: "a.py" })).toMatch(/belay trust/);
  rmSync(folder, { recursive: true });
  await expect.poll(() => desk.processes("mock-server")).toEqual([]);
});

test("a server on PATH waits for trust if it would run the project's code, and a linter joins the main one", async () => {
  const desk = await Desk.open({ "a.rs": "bad\n", "a.ts": "bad\n", "eslint.config.js": "" });
  for (const name of ["rust-analyzer", "typescript-language-server", "vscode-eslint-language-server"])
    install(desk, `../bin/${name}`);
  const check = (filePath) => desk.call("lsp_diagnostics", { filePath });
  expect(await check("a.rs")).toMatch(/rust .*belay trust/);
  expect(await check("a.ts")).toMatch(/^1 problem/);
  desk.write({ "node_modules/typescript/lib/tsserver.js": "" });
  expect(await check("a.ts")).toMatch(/typescript .*belay trust/);
  await trust(desk);
  expect(await check("a.rs")).toMatch(/^1 problem/);
  expect(await check("a.ts")).toMatch(/^2 problems/);
});

test("reads the incumbent's lsp.json as people save it, and a project's commands only once trusted", async () => {
  const saved = (lsp) => `\uFEFF// Servers\r\n${JSON.stringify({ $schema: "x", lsp }).replace(/}$/, ",}")}\r\n`;
  const desk = await Desk.open({
    "a.one": "bad\n",
    "b.TWO": "bad\n",
    ".opencode/lsp.json": saved({ two: { command, extensions: ["Two"] } }),
  });
  const user = join(desk.machine.home, ".config/opencode/lsp.json");
  desk.machine.write(user, saved({ one: { command, extensions: [".one"] }, half: { command } }));
  const check = (filePath) => desk.call("lsp_diagnostics", { filePath });
  expect(await check("a.one")).toMatch(/^1 problem/);
  expect(await check("b.TWO")).toMatch(/No language server is known/);
  expect(desk.notices).toEqual([
    expect.stringMatching(/lsp.json wait for `belay trust`/),
    expect.stringMatching(/"half" needs a command and extensions/),
  ]);
  await trust(desk);
  expect(await check("b.TWO")).toMatch(/^1 problem/);
  desk.write({ ".opencode/lsp.json": saved({ one: { disabled: true } }) });
  expect(await check("a.one")).toMatch(/No language server is known/);
  desk.machine.write(user, "{");
  expect(await desk.call("lsp_status")).toMatch(/lsp.json is ignored: close brace expected/);
});

test("names the install command of a missing server, until the user declines", async () => {
  const desk = await Desk.open({ "a.zig": "x\n" });
  const check = () => desk.call("lsp_diagnostics", { filePath: "a.zig" });
  expect(await check()).toMatch(/Ask the user before installing zls \(.*zigtools/);
  expect(await desk.call("lsp_install_decision", { server_id: "zlss", decision: "declined" })).toMatch(
    /Did you mean "zls"/,
  );
  await desk.call("lsp_install_decision", { server_id: "zls", decision: "declined" });
  expect(await check()).toMatch(/declined one, so do not install or ask/);
});

test("pyright sees the packages of a virtual environment, and modules that appear later", async () => {
  const files = {
    ".gitignore": ".venv\n",
    ".venv/lib/python3.12/site-packages/extra.py": "def help(): ...\n",
    "a.py": "x = 1\n",
  };
  const desk = await Desk.open(files, { programs: ["pyright-langserver"] });
  expect(await desk.replace("a.py", "x = 1", "from extra import help\nhelp()")).toBe("");
  expect(await desk.replace("a.py", "help()", "help()\nimport later")).toMatch(/"later" could not be resolved/);
  desk.write({ "later.py": "y = 1\n" });
  expect(await desk.call("lsp_diagnostics", { filePath: "a.py" })).toMatch(/^No problems/);
  await desk.call("lsp_rename", { filePath: "a.py", line: 2, symbol: "help", newName: "aid" });
  expect(desk.read(".venv/lib/python3.12/site-packages/extra.py")).toBe("def help(): ...\n");
});

test("a rename changes all files or none, and only the project's own", async () => {
  const files = {
    "a.mock": "old\n",
    "b.mock": "old\n",
    "other.mock": "xyz\n",
    "latin.mock": Buffer.from("old \xE9", "latin1"),
    "node_modules/c.mock": "old\n",
  };
  const desk = await Desk.open({ ...files, "../outside/d.mock": "old\n" }, { config: { lsp: mockServer("pull") } });
  mkdirSync(join(desk.project, "sub"));
  symlinkSync("../../outside", join(desk.project, "sub/link"));
  const rename = (newName) => desk.call("lsp_rename", { filePath: "a.mock", symbol: "old", newName });
  for (const path of ["../outside/d.mock", "sub/link/d.mock", "node_modules/c.mock"])
    expect(await rename(path)).toMatch(/not the project's own/);
  expect(await rename("other.mock")).toMatch(/do not fit other.mock/);
  expect(await rename("latin.mock")).toMatch(/not UTF-8/);
  desk.refuses = ({ kind, path }) => kind === "edit" && path.endsWith("b.mock");
  expect(await rename("b.mock")).toBe("Error: The host refused.");
  expect(["a.mock", "b.mock", "../outside/d.mock"].map(desk.read)).toEqual(Array(3).fill("old\n"));
  expect(await desk.call("lsp_symbols", { filePath: "sub/link/d.mock" })).toMatch(/outside the project/);
  desk.refuses = () => false;
  expect(await rename("b.mock")).toMatch(/^Renamed old .* in 2 places/);
  expect(["a.mock", "b.mock"].map(desk.read)).toEqual(["new\n", "new\n"]);
});
