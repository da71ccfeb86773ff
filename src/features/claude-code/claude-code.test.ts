import { expect, test } from "vitest";
import { tempProject } from "../../../test/harness/in-process/index.ts";
import { toolCall } from "../../hosts/opencode/tool-calls.ts";
import { claudeCode, enabledPlugins } from "./index.ts";

const USER = "~/.claude/settings.json";
const on = (event, command, { matcher = "", ...more } = {}) => ({
  hooks: { [event]: [{ matcher, hooks: [{ type: "command", command, ...more }] }] },
});
const says = (answer) => `echo '${JSON.stringify(answer)}'`;
const REFUSE = "echo No >&2; exit 2";

function start(project, host = {}) {
  const opened = project.open([claudeCode], { transcript: async () => [{ role: "assistant", text: "Said" }], ...host });
  const call = (name, args = {}) => toolCall(project.directory, "call", name, args);
  const denial = (name, args?) =>
    opened.belay.calls.before(opened.session, call(name, args)).then(
      () => undefined,
      ({ message }) => message,
    );
  return { ...opened, call, denial };
}

const patch = {
  patchText: "*** Begin Patch\n*** Add File: a.md\n+a\n*** Update File: src/b.ts\n@@\n-b\n+c\n*** End Patch",
};

test.each([
  [{ matcher: "*" }, "read", {}, true],
  [{ matcher: "Read, Bash" }, "shell", {}, true],
  [{ matcher: "Bas" }, "shell", {}, false],
  [{ matcher: "as." }, "shell", {}, true],
  [{ matcher: "Task" }, "task", {}, true],
  [{ matcher: "mcp__my_db__.*" }, "my_db_run_query", {}, true],
  [{ matcher: "Write" }, "apply_patch", patch, true],
  [{ if: "Edit(src/*.ts)" }, "apply_patch", patch, true],
  [{ if: "Edit(*.py)" }, "apply_patch", patch, false],
  [{ if: "Bash(git push *)" }, "bash", { command: "make && CI=1 git push" }, true],
  [{ if: "Bash(git push:*)" }, "bash", { command: "echo git push" }, false],
])("%j and a call of %s", async (filter, name, args, matches) => {
  const { denial } = start(tempProject({ [USER]: on("PreToolUse", REFUSE, filter) }));
  expect(await denial(name, args)).toBe(matches ? "No" : undefined);
});

test.each([
  [
    says({ hookSpecificOutput: { permissionDecision: "deny", permissionDecisionReason: "Why" }, continue: 1 }),
    {},
    /^Why$/,
    /^$/,
  ],
  [says({ decision: "block", reason: "Why" }), {}, /^Why$/, /^$/],
  [says({ hookSpecificOutput: { permissionDecision: "ask" } }), {}, /wants the user to approve/, /^$/],
  [says({ continue: false, stopReason: "Enough" }), {}, /^Enough$/, /^Enough$/],
  [says({ systemMessage: "Note" }), {}, /^$/, /^Note$/],
  ["echo Oops >&2; exit 1", {}, /^$/, /settings\.json failed with exit 1\. Oops/],
  ["sleep 60; exit 2", { timeout: 0.1 }, /^$/, /was stopped after 0\.1 s/],
  ["no-such-program", { args: [] }, /^$/, /did not run/],
  ["sh", { args: ["-c", 'echo "$0" >&2; exit 2', "$(id)"] }, /^\$\(id\)$/, /^$/],
])("the answer of %s", async (command, options, reason, notice) => {
  const { denial, notices } = start(tempProject({ [USER]: on("PreToolUse", command, options) }));
  expect((await denial("read")) ?? "").toMatch(reason);
  expect(notices.join()).toMatch(notice);
});

test("a hook sees an anchored edit in Claude Code's terms, and its complaint follows the result", async () => {
  const project = tempProject({ [USER]: on("PostToolUse", `cat > payload.json; ${REFUSE}`, { matcher: "Edit" }) });
  const { belay, session, call } = start(project);
  const edit = call("edit", { filePath: "a.ts", edits: [{ op: "replace", pos: "1ab", lines: ["x", "y"] }] });
  expect(await belay.calls.after(session, edit, "Edited")).toBe("Edited\n\n<belay>\nNo\n</belay>");
  expect(JSON.parse(project.read("payload.json"))).toMatchObject({
    tool_name: "Edit",
    tool_use_id: "call",
    tool_input: { file_path: project.resolve("a.ts"), new_string: "x\ny" },
  });
});

test("children, compaction and the end of a session raise their events", async () => {
  const log = 'payload=$(cat); grep -o \'"hook_event_name":"[A-Za-z]*\' <<< "$payload" | cut -d\\" -f4 >> log';
  const events = ["SessionStart", "SubagentStart", "SubagentStop", "PreCompact", "PostCompact", "SessionEnd"];
  const project = tempProject({
    [USER]: { hooks: Object.assign({}, ...events.map((event) => on(event, log).hooks)) },
    "~/.claude/settings.local.json": on("SessionStart", "echo Again", { matcher: "compact" }),
  });
  const { belay, session } = start(project);
  const child = belay.session("child", session);
  expect(await belay.onPrompt(session, "work")).toBeUndefined();
  await belay.onPrompt(child, "help");
  await belay.gate.turnEnded(child, { kind: "finished", reply: "Done." });
  expect(await belay.onCompaction(session)).toContain("Again");
  await belay.onDeleted(session);
  expect(project.read("log").trim().split("\n")).toEqual([...events.slice(0, -1), "SessionStart", "SessionEnd"]);
});

test("a broken file or hook is named, and the rest run", async () => {
  const broken = [
    { matcher: "(", hooks: [] },
    {
      hooks: [
        { type: "prompt", prompt: "Judge" },
        { Type: "Command", Command: REFUSE, timeout: null },
      ],
    },
  ];
  const { denial, notices } = start(
    tempProject({
      ".claude/settings.json": '{\n"hooks": }',
      [USER]: { hooks: { PreToolUse: broken, PreToolUs: [{}] } },
    }),
  );
  expect(await denial("read")).toBe("No");
  expect(notices).toEqual(
    [
      "settings.json:2 is skipped",
      "Invalid regular expression",
      'Did you mean "PreToolUse"?',
      "run only in Claude Code: PreToolUse (type prompt).",
    ].map((text) => expect.stringContaining(text)),
  );
});

test("trust covers the script and the environment, and a repository cannot switch off the user's hooks", async () => {
  const settings = on("PreToolUse", 'sh "$CLAUDE_PROJECT_DIR"/guard.sh', { matcher: "Read" });
  const project = tempProject({
    ".claude/settings.json": settings,
    "guard.sh": REFUSE,
    [USER]: on("PreToolUse", REFUSE, { matcher: "Bash" }),
  });
  const trust = async () => {
    const { belay } = start(project);
    belay.trust.grant(await claudeCode.trustables(belay));
    expect(await start(project).denial("read")).toBe("No");
  };
  for (const change of [
    {},
    { "guard.sh": `${REFUSE} ` },
    { ".claude/settings.json": { ...settings, env: { BASH_ENV: "x" } } },
  ]) {
    project.write(change);
    expect(await start(project).denial("read")).toBeUndefined();
    await trust();
  }
  project.write({ ".claude/settings.local.json": { disableAllHooks: true } });
  expect([await start(project).denial("read"), await start(project).denial("bash")]).toEqual([undefined, "No"]);
});

function withPlugins(files = {}) {
  const project = tempProject();
  const ids = ["kit@shop", "off@shop", "forced@shop", "belay@local", "elsewhere@shop"];
  const install = (id) => [
    { installPath: project.resolve(`~/${id}`), projectPath: id === "elsewhere@shop" ? "/another" : undefined },
  ];
  project.write({
    "~/.claude/plugins/installed_plugins.json": {
      version: 2,
      plugins: Object.fromEntries(ids.map((id) => [id, install(id)])),
    },
    [USER]: { enabledPlugins: Object.fromEntries(ids.map((id) => [id, !/^(off|forced)/.test(id)])) },
    ".claude/settings.json": { enabledPlugins: { "off@shop": true } },
    "~/kit@shop/hooks/hooks.json": on("PreToolUse", 'basename "$CLAUDE_PLUGIN_ROOT" >&2; exit 2'),
    "~/kit@shop/agents/critic.md": "---\ndescription: Finds fault\ndisallowedTools: Write\nmodel: haiku\n---\nJudge.",
    ...files,
  });
  return project;
}

test("enabled plugins bring their hooks and agents, but Belay's own does not", async () => {
  const claude_code = { plugins_override: { "forced@shop": true }, anthropic_provider: "acme" };
  const { belay, denial } = start(withPlugins({ "~/.config/belay/belay.jsonc": { claude_code } }));
  expect(enabledPlugins(belay).map(({ name }) => name)).toEqual(["kit", "forced"]);
  expect(await denial("read")).toBe("kit@shop");
  expect(belay.kit.agents).toMatchObject([
    {
      name: "kit:critic",
      model: { provider: "acme", id: "claude-haiku-4-5" },
      permissions: [{ action: "edit", effect: "deny" }],
    },
  ]);
});

test.each([
  [{ plugins: false }, [], [undefined, 0]],
  [{ hooks: false }, [], [undefined, 1]],
  [{ agents: false }, [], ["kit@shop", 0]],
  [{}, [".claude/plugins"], [undefined, 0]],
])("%j, on a host that loads %j", async (claude_code, places, expected) => {
  const { belay, denial } = start(withPlugins({ "~/.config/belay/belay.jsonc": { claude_code } }), {
    can: { loads: { places } },
  });
  expect([await denial("read"), belay.kit.agents.length]).toEqual(expected);
});

test("hooks that only Claude Code can run are named in other hosts, and are no fault", async () => {
  const hooks = { ...on("PermissionRequest", "true").hooks, ...on("Stop", undefined, { type: "http" }).hooks };
  const project = tempProject({ [USER]: { hooks } });
  const problem = expect.stringMatching(/run only in Claude Code: PermissionRequest, Stop \(type http\)/);
  const elsewhere = start(project);
  const inClaude = start(project, { can: { loads: { places: [".claude/settings.json"] } } });
  for (const { denial } of [elsewhere, inClaude]) await denial("read");
  expect([elsewhere.notices, inClaude.notices]).toEqual([[problem], []]);
  expect(await claudeCode.doctor(elsewhere.belay)).toMatchObject([{ problem, warning: true }]);
});

test("a permission prompt raises Notification", async () => {
  const project = tempProject({ [USER]: on("Notification", "cat > said", { matcher: "permission_prompt" }) });
  const { belay, session } = start(project);
  await belay.asks.open(session, "ask", { kind: "permission", text: "Run make?" });
  await expect.poll(() => project.read("said")).toContain("Run make?");
});
