import { symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { tempProject } from "../../../test/harness/in-process/index.ts";
import { rules } from "./index.ts";

const rule = (head, body) => `---\n${head}\n---\n${body}\n`;
const markers = (text) => text?.match(/\bR_\w+/g) ?? [];

function start(project, loads?) {
  const { belay, session, notices } = project.open([rules], { transcript: async () => [], can: { loads } });
  const touch = (path, { kind = "read", output = "", on = session } = {}) =>
    belay.calls.after(on, { id: "call", name: kind, kind, args: {}, paths: [project.resolve(path)] }, output);
  return { belay, session, notices, touch, prompt: (on = session) => belay.onPrompt(on, "work") };
}

test("every source is read as its tool means it, nearest and the project's first", async () => {
  const { prompt, touch } = start(
    tempProject({
      "~/.config/belay/rules/a.md": "R_user",
      "~/.claude/rules/ts.md": rule("paths:\n  - src/**/*.ts", "R_userTs"),
      ".belay/rules/deep/er/a.md": "R_belay",
      ".omo/rules/manual.md": "R_never",
      ".omo/rules/ts.md": rule("globs: *.ts", "R_omo"),
      ".claude/rules/a.md": "R_claude",
      ".cursor/rules/asked.mdc": rule("description: On request\nglobs:\nalwaysApply: false", "R_never"),
      ".cursor/rules/all.mdc": rule("globs: *.py\nalwaysApply: true", "R_cursor"),
      ".github/copilot-instructions.md": "R_copilot",
      ".github/instructions/ts.instructions.md": rule('applyTo: "**/*.ts,**/*.tsx"', "R_github"),
      ".github/instructions/README.md": rule('applyTo: "**"', "R_never"),
      ".sisyphus/rules/ts.md": rule("globs: [src/**]", "R_sisyphus"),
      "src/AGENTS.md": "R_srcAgents",
      "src/app/.cursor/rules/near.mdc": rule("globs: lib/*.ts", "R_near"),
      "other/.belay/rules/a.md": "R_never",
    }),
  );
  expect(markers(await prompt())).toEqual(["R_belay", "R_claude", "R_cursor", "R_copilot", "R_user"]);
  expect(markers(await touch("src/app/lib/a.ts"))).toEqual([
    "R_near",
    "R_srcAgents",
    "R_omo",
    "R_github",
    "R_sisyphus",
    "R_userTs",
  ]);
  expect([await touch("src/app/lib/b.ts"), await prompt()]).toEqual(["", undefined]);
});

test.each([
  ["*.ts", "a/.hidden/b.ts", "a/b.tsx"],
  ["*.js *.ts", "a.ts", "a.py"],
  ["lib/**; src/**", "lib/a.ts", "a.ts"],
  ["my docs/*.md", "my docs/a.md", "docs/a.md"],
  ["src/*.ts", "src/a.ts", "src/deep/a.ts"],
  ["./src/api/", "src/api/v1/a.go", "src/apis/a.go"],
  ["/Makefile", "Makefile", "sub/Makefile"],
  ["**/*.{ts, tsx}", "a.tsx", "a.js"],
  ["app/(admin)/[id]/**", "app/(admin)/[id]/page.tsx", "app/admin/[id]/page.tsx"],
  ["src/**, !*.test.ts", "src/a.ts", "src/a.test.ts"],
  ["*.test.{ts,js}", "a/b.test.js", "a/b.js"],
  ["!docs", "a.ts", "docs/a.md"],
  ["src\\**\\*.cs", "src/a/b.cs", "b.cs"],
])("%s takes in %s but not %s", async (globs, inside, outside) => {
  const { touch } = start(tempProject({ ".belay/rules/a.md": rule(`globs: ${globs}`, "R_a") }));
  expect([markers(await touch(outside)), markers(await touch(inside))]).toEqual([[], ["R_a"]]);
});

test("a restart repeats nothing, while a child, a changed rule and a new one get their turn", async () => {
  const project = tempProject({ ".belay/rules/a.md": "R_first" });
  const before = start(project);
  await before.prompt();
  const { belay, prompt } = start(project);
  const resumed = belay.session(before.session.id);
  expect(await prompt(resumed)).toBeUndefined();
  expect(markers(await prompt(belay.session("child", resumed)))).toEqual(["R_first"]);
  project.write({ ".belay/rules/a.md": "R_changed", ".belay/rules/b.md": "R_new" });
  expect(markers(await prompt(resumed))).toEqual(["R_changed", "R_new"]);
});

test("what the host sends is left to it, imports and copies included", async () => {
  const project = tempProject({
    "CLAUDE.md": "See @AGENTS.md",
    "AGENTS.md": "R_imported",
    ".claude/rules/a.md": "R_hosts",
    ".belay/rules/copy.md": "\uFEFFR_hosts\r\n",
    "lib/CLAUDE.md": "Other words",
    "lib/AGENTS.md": "R_lib",
    "same/CLAUDE.md": "R_lib\n",
  });
  const { prompt, touch } = start(project, {
    places: [".claude/rules"],
    instructions: ["CLAUDE.md", "AGENTS.md"],
    instructionsOnRead: true,
    imports: true,
  });
  expect([await prompt(), markers(await touch("lib/a"))]).toEqual([undefined, ["R_lib"]]);
  expect(markers(await touch("same/a", { output: `From ${project.resolve("same/CLAUDE.md")}\nR_lib\n` }))).toEqual([]);
});

test("a long rule is cut at a line, and those that do not fit are named", async () => {
  const lines = Array.from({ length: 100 }, (_, n) => `This is line ${n + 4}.`).join("\n");
  const { prompt } = start(
    tempProject({
      ".belay/belay.jsonc": { rules: { max_rule_characters: 200, max_total_characters: 250 } },
      ".belay/rules/a.md": rule("alwaysApply: true", lines),
      ".belay/rules/b.md": "R_b",
    }),
  );
  expect(await prompt()).toMatch(
    /line 15\.\n\[Cut\. Read the rest in \.belay\/rules\/a\.md from line 16\.\].*Read them:\n\.belay\/rules\/b\.md\n/s,
  );
});

test("a repository's links reach nothing outside it and no secrets, and a loop ends", async () => {
  const project = tempProject({
    "~/notes/a.md": "R_outside",
    ".env": "R_secret",
    ".belay/rules/ok.md": "R_ok",
    ".cursor/x": "",
  });
  symlinkSync(project.resolve("~/notes"), project.resolve(".cursor/rules"));
  symlinkSync("../../.env", project.resolve(".belay/rules/env.md"));
  symlinkSync(".", project.resolve(".belay/rules/loop"));
  const { prompt, notices } = start(project);
  expect(markers(await prompt())).toEqual(["R_ok"]);
  expect(notices).toEqual([
    expect.stringContaining("env.md is skipped: it may hold secrets"),
    expect.stringContaining("rules is skipped: it leads outside"),
  ]);
});

test("belay rules says what applies and why, and names a broken file", async () => {
  const { code, stdout, stderr } = await tempProject({
    ".belay/belay.jsonc": { disabled_hooks: ["directory-agents-injector"] },
    ".belay/rules/all.md": "All",
    ".belay/rules/bad.md": rule("alwaysApply: sometimes", "Bad"),
    ".claude/rules/copy.md": "All",
    ".cursor/rules/code.mdc": rule("globs: *.ts,!*.d.ts", "Code"),
    ".cursor/rules/manual.mdc": "Manual",
    ".cursor/rules/py.mdc": rule("globs: *.py", "Python"),
    ".cursor/rules/src.mdc": rule("globs: src/**", "Source"),
    "src/AGENTS.md": "Agents",
  }).belay(["rules", "src/a.d.ts"]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("bad.md is skipped: alwaysApply must be true or false")]);
  expect(stdout).toBe(`Applies, strongest first:
  .belay/rules/all.md: always applies beneath its folder
  .cursor/rules/src.mdc: matches src/**
Does not apply:
  src/AGENTS.md: disabled_hooks has directory-agents-injector
  .claude/rules/copy.md: the same text as .belay/rules/all.md
  .cursor/rules/code.mdc: excluded by !*.d.ts
  .cursor/rules/manual.mdc: it has no globs, and alwaysApply is not true
  .cursor/rules/py.mdc: does not match *.py
`);
});
