import { execSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { startBelay } from "../../../test/harness/in-process/index.ts";
import { after, cast, task } from "../../../test/harness/replies/children.ts";
import { soon } from "../../../test/harness/time.ts";
import { Project } from "../../core/project.ts";
import { features } from "../index.ts";
import { merge, Worktrees } from "./index.ts";

const LINES = "1\n2\n3\n4\n5\n6\n7\n8\n9\n";
const signal = new AbortController().signal;

const sh = (cwd, command) => execSync(command, { cwd, encoding: "utf8", stdio: "pipe" });
const read = (...path) => readFileSync(join(...path), "utf8");

function write(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

function repository(files, settings = {}) {
  const host = startBelay(features, settings);
  const { root } = host.belay;
  write(root, files);
  sh(root, "git init -q && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm start");
  return { host, root, worktrees: new Worktrees(host.belay) };
}

/** A shell call that the fake host runs wherever its arguments end up pointing. */
function shell(command) {
  const args = { command, output: () => sh(args.workdir, command) };
  return { tool: "bash", args };
}

const isolated = (name) => task(name, { worktree: true });

test("a worktree has the uncommitted changes and the dependencies, and `npm test` tests its own code", async () => {
  const { root, worktrees } = repository({
    ".gitignore": "node_modules/\n.env\ndist/\n",
    "package.json": JSON.stringify({ scripts: { test: "runner" } }),
    "packages/own/index.js": "module.exports = 'committed'",
    "gone.txt": "",
  });
  write(root, {
    "node_modules/runner/cli.js": "#!/usr/bin/env node\nconsole.log('ran', require('own'))",
    "node_modules/.package-lock.json": "theirs",
    "packages/own/index.js": "module.exports = 'staged'",
    "new file.txt": "untracked",
    ".env": "A=1",
    "dist/old.js": "",
  });
  sh(
    join(root, "node_modules"),
    "mkdir .bin; chmod +x runner/cli.js; ln -s ../runner/cli.js .bin/runner; ln -s ../packages/own own",
  );
  sh(root, "git add packages; rm gone.txt");
  const state = () => sh(root, "git status --porcelain -uall; git diff --cached; git for-each-ref; git stash list");
  const before = state();

  const { folder } = await worktrees.create();
  expect(folder.startsWith(root)).toBe(false);
  expect(["new file.txt", ".env", "gone.txt", "dist"].map((path) => existsSync(join(folder, path)))).toEqual([
    true,
    true,
    false,
    false,
  ]);
  expect(read(folder, "packages/own/index.js")).toContain("staged");
  write(folder, {
    "packages/own/index.js": "module.exports = 'mine'",
    "node_modules/.package-lock.json": "",
    ".env": "",
  });
  expect(sh(folder, "npm test")).toContain("ran mine");
  expect([state(), read(root, "node_modules/.package-lock.json"), read(root, ".env")]).toEqual([
    before,
    "theirs",
    "A=1",
  ]);
});

test("no write to a worktree's dependencies reaches the user's, and their launchers lead into the worktree", async () => {
  const { root, worktrees } = repository({ ".gitignore": "node_modules\n", "web/a.txt": "" });
  const originals = {
    "node_modules/left/index.js": "theirs",
    "../elsewhere/right/index.js": "theirs",
    ".venv/.gitignore": "*",
    ".venv/bin/pip": `#!${root}/.venv/bin/python\n`,
    ".venv/lib/own.pth": `${root}\n${root}-other/src\n`,
  };
  write(root, originals);
  sh(root, "chmod 555 .venv/bin/pip; ln -s ../../elsewhere web/node_modules; ln -s right ../elsewhere/alias");
  const { folder } = await worktrees.create();
  sh(folder, "echo mine >> node_modules/left/index.js; echo mine >> web/node_modules/alias/index.js");
  sh(folder, "test -x .venv/bin/pip");

  expect(read(folder, "web/node_modules/right/index.js")).toBe("theirsmine\n");
  expect(read(folder, ".venv/bin/pip")).toBe(`#!${folder}/.venv/bin/python\n`);
  expect(read(folder, ".venv/lib/own.pth")).toBe(`${folder}\n${root}-other/src\n`);
  expect(Object.keys(originals).map((path) => read(root, path))).toEqual(Object.values(originals));
});

test("a command's change to a submodule stays out of the user's, and is kept", async () => {
  const { host, root, worktrees } = repository({ "a.txt": "" });
  write(root, { "lib/code.c": "theirs\n" });
  sh(join(root, "lib"), "git init -q && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm lib");
  expect(await worktrees.removeIfMerged(await worktrees.create())).toBe(true);
  const of = cast(host, {
    main: [isolated("kid"), { text: "Done." }],
    kid: [
      { tool: "write", args: { path: "lib/code.c" } },
      shell("sleep 0.05; echo mine >> lib/code.c"),
      { text: "ok" },
    ],
  });
  await host.say("go");
  await host.belay.dispose();
  expect(of("kid")[1].news).toContain("lib is a submodule");
  const [, folder] = /No merge carries lib, kept in (\S+)\./.exec(of("main")[1].news);
  expect([read(root, "lib/code.c"), read(folder, "lib/code.c")]).toEqual(["theirs\n", "theirs\nmine\n"]);
});

test("a merge carries every kind of change, and leaves the user's edits and index as they were", async () => {
  const { root, worktrees } = repository({ "a.txt": LINES, "crlf.txt": "a\r\nb\r\n", "old.txt": LINES, "run.sh": "" });
  const worktree = await worktrees.create();
  write(worktree.folder, {
    "a.txt": LINES.replace("1", "one "),
    "crlf.txt": "a\r\nc\r\n",
    "ü b.bin": Buffer.from([0, 255]),
  });
  sh(
    worktree.folder,
    "git mv old.txt moved.txt; chmod +x run.sh; git -c user.name=t -c user.email=t@example.com commit -qam own",
  );
  write(root, { "a.txt": LINES.replace("9", "nine") });
  const staged = sh(root, "git add a.txt; git ls-files --stage; git rev-parse HEAD");
  expect(await worktrees.removeIfMerged(worktree)).toBe(false);

  const checks = [{ command: "grep -q one a.txt && grep -q nine a.txt && touch coverage", cwd: root }];
  expect(await merge(worktrees, worktree, { checks, signal })).toMatchObject({ kind: "merged" });
  expect(read(root, "a.txt")).toBe(LINES.replace("1", "one ").replace("9", "nine"));
  expect(read(root, "crlf.txt")).toBe("a\r\nc\r\n");
  expect([...readFileSync(join(root, "ü b.bin"))]).toEqual([0, 255]);
  expect(sh(root, "test -x run.sh && ls *.txt cover* 2>/dev/null || true")).toBe("a.txt\ncrlf.txt\nmoved.txt\n");
  expect(sh(root, "git ls-files --stage; git rev-parse HEAD")).toBe(staged);
  expect(await worktrees.removeIfMerged(worktree)).toBe(true);
  expect(sh(dirname(worktree.folder), "ls -A")).toBe("");
});

test("a conflict without markers stays open until it is staged", async () => {
  const { root, worktrees } = repository({ "logo.png": "\0old" });
  const worktree = await worktrees.create();
  write(worktree.folder, { "logo.png": "\0agent" });
  write(root, { "logo.png": "\0user" });
  const again = () => merge(worktrees, worktree, { checks: [], signal });
  expect([await again(), await again()]).toEqual(Array(2).fill({ kind: "conflict", files: ["logo.png"] }));
  expect(read(root, "logo.png")).toBe("\0user");
  sh(worktree.folder, "git add logo.png");
  expect(await again()).toMatchObject({ kind: "merged", files: ["logo.png"] });
});

test("an edit that the user makes to the same line during the checks is kept", async () => {
  const { root, worktrees } = repository({ "a.txt": LINES });
  const worktree = await worktrees.create();
  write(worktree.folder, { "a.txt": LINES.replace("1", "agent") });
  const checks = [{ command: `echo user > '${root}/a.txt'`, cwd: root }];
  expect(await merge(worktrees, worktree, { checks, signal })).toEqual({ kind: "conflict", files: ["a.txt"] });
  expect(read(root, "a.txt")).toBe("user\n");
});

test("work that passes alone and fails with what was merged before goes back to its author", async () => {
  const { host, root } = repository({ "a.txt": "" }, { checks: ["! test -f x -a -f y", "false"] });
  const merged = () => soon(() => read(root, "x"));
  const of = cast(host, {
    main: [{ calls: [isolated("first"), isolated("second")] }, { text: "Done." }],
    first: [after(() => soon(() => expect(of("second")).toHaveLength(2)), shell("touch x")), { text: "ok" }],
    second: [shell("touch y"), after(merged, { text: "ok" }), shell("mv y z"), { text: "fixed" }],
  });
  await host.say("go");
  expect(of("second")[2].news).toContain("`! test -f x -a -f y` fails");
  expect(of("main")[1].news).toMatch(/Merged into the main tree: x\. `false` fails, as it did before.*main tree: z/s);
  expect(sh(root, "ls")).toBe("a.txt\nx\nz\n");
});

test("an unresolved conflict is reported, and its work outlives the session", async () => {
  const { host, root } = repository({ "a.txt": "old\n" });
  const of = cast(host, {
    main: [isolated("kid"), { text: "Done." }],
    kid: [shell("echo agent > a.txt"), after(() => write(root, { "a.txt": "user\n" }), { text: "ok" })],
  });
  await host.say("go");
  await host.belay.dispose();
  const [, folder] = /conflicts with the main tree in a\.txt/.test(of("main")[1].news)
    ? /kept in (\S+)\./.exec(of("main")[1].news)
    : [];
  expect([read(root, "a.txt"), read(folder, "a.txt")]).toEqual(["user\n", expect.stringMatching(/agent.*user/s)]);
});

test("a child that goes on after its worktree was removed gets a new one, and cannot name the user's tree", async () => {
  const { host, root } = repository({ "a.txt": "" });
  const of = cast(host, {
    main: [isolated("kid"), { text: "Done." }, task("more", { task_id: "child1" }), { text: "Done." }],
    kid: [shell("touch x"), { text: "ok" }, shell(`cd ${root} && touch y`), shell("cp later z"), { text: "ok" }],
  });
  await host.say("go");
  await soon(() => expect(sh(root, "git worktree list").trim().split("\n")).toHaveLength(1));
  write(root, { later: "" });
  await host.say("more");
  expect(of("kid")[3].news).toContain("Error: You work in a copy");
  expect(sh(root, "ls")).toBe("a.txt\nlater\nx\nz\n");
});

test("an ignored file that a child wrote is named, and kept", async () => {
  const { host } = repository({ ".gitignore": "*.log\n" });
  const args = { path: "notes.log", output: () => writeFileSync(args.path, "findings") };
  const of = cast(host, { main: [isolated("kid"), { text: "Done." }], kid: [{ tool: "write", args }, { text: "ok" }] });
  await host.say("go");
  await host.belay.dispose();
  expect(read(/No merge carries notes\.log, kept in (\S+)\./.exec(of("main")[1].news)[1], "notes.log")).toBe(
    "findings",
  );
});

test("what a killed host left is removed, unless it holds work or is the user's", async () => {
  const { host, worktrees } = repository({ "a.txt": "" });
  const keeper = { pid: process.pid, started: "earlier" };
  const [merged, halfMade, working, own] = await Promise.all(
    [{ keeper }, { keeper }, { keeper }, {}].map((wish) => worktrees.create(wish)),
  );
  worktrees.save({ ...halfMade, copiedAt: undefined });
  sh(halfMade.folder, "rm a.txt");
  write(working.folder, { "a.txt": "work" });
  cast(host, { main: [isolated("kid"), { text: "Done." }], kid: [{ text: "ok" }] });
  await host.say("go");
  await host.belay.dispose();
  expect([merged, halfMade, working, own].map(({ folder }) => existsSync(folder))).toEqual([false, false, true, true]);
});

test("outside git, the task is refused and no child starts", async () => {
  const host = startBelay(features);
  const of = cast(host, { main: [isolated("kid"), { text: "Done." }] });
  await host.say("go");
  expect(of("main")[1].news).toContain("A worktree needs a git repository");
  expect(host.belay.sessions.size).toBe(1);
});

test("a worktree is trusted as far as its project is", async () => {
  const { root, worktrees } = repository({ ".belay/belay.jsonc": '{ "checks": ["true"] }' });
  const { folder } = await worktrees.create();
  const untrusted = (path) => new Project(path, features).config.untrusted;
  expect(untrusted(folder)).toHaveLength(1);
  worktrees.project.trust.grant(untrusted(root));
  expect(untrusted(folder)).toEqual([]);
  write(folder, { ".belay/belay.jsonc": '{ "checks": ["other"] }' });
  expect(untrusted(folder)).toHaveLength(1);
});
