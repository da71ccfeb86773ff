import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { claudeDialect } from "../src/hosts/claude/dialect.ts";
import { codexDialect } from "../src/hosts/codex/dialect.ts";
import { HookHost } from "../src/hosts/hooks/host.ts";
import { HostV1 } from "../src/hosts/opencode/v1/host.ts";
import { HostV2 } from "../src/hosts/opencode/v2/host.ts";
import { capabilities, PiHost } from "../src/hosts/pi/host.ts";

const hookPort = ({ can }) => Object.assign(Object.create(HookHost.prototype), { can });

/** Each column's title, its name in the conformance suite, and its port as features see it. */
const HOSTS = [
  ["OpenCode 1", "opencode-1", new HostV1()],
  ["OpenCode 2", "opencode-2", new HostV2()],
  ["Codex", "codex", hookPort(codexDialect)],
  ["Claude Code", "claude", hookPort(claudeDialect)],
  ["Pi", "pi", Object.assign(Object.create(PiHost.prototype), { can: capabilities })],
];

const always = () => true;

/** Each row's title, what it needs of a host, and the scenarios that show it, as `file: title`. */
const FEATURES = [
  ["Verified goals and `belay run`", always, /^run: answers a false done/],
  ["Keywords", always, /^goal: ulw starts|a keyword's goal/],
  ["Todo continuation", always, /^todos:|the todos are continued/],
  ["Plans", always, /^plans:|\/start-work continues/],
  ["State across compaction", always, /survives a summary|outlast a summary/],
  ["Rules and nested `AGENTS.md`", always, /^context: rules|rules, skills and commands/],
  ["Skills", always, /^context: skills|rules, skills and commands/],
  ["Commands", always, /^context: .*commands|rules, skills and commands/],
  ["Agents held to their roles", always, /^roster: .*their roles|the roster's advisers/],
  ["Comment checker, diagnostics and code tools", always, /new errors and needless comments/],
  ["Built-in MCP servers", always, /^mcp: built-in|reaches MCP servers/],
  ["Anchored edits", ({ can }) => can.fileTools || can.act, /^edit: edits by anchors|anchored edits write/],
  ["Belay itself runs the model's checks", ({ can }) => can.act, /^goal: a model's check|check stays in the sandbox/],
  ["The `task` tool and background tasks", ({ can }) => can.children, /^tasks:/],
  ["Team Mode", ({ can }) => can.children, /^teams:/],
  ["Tasks in worktrees", ({ can }) => can.children, /^worktrees: two children/],
  ["Waking a session that is at rest", ({ can }) => can.wake, /^goal: an abort pauses/],
  ["Fallback between models", (host) => host.retry, /^fallback:/],
  ["Session history tools", (host) => host.history, /^long-sessions: .*later session/],
];

test("the table in docs/hosts.md is what the hosts declare; `npx vitest run feature-table -u` rewrites it", async () => {
  const rows = [
    ["Feature", ...HOSTS.map(([title]) => title)],
    ...FEATURES.map(([title, has]) => [title, ...HOSTS.map(([, , port]) => (has(port) ? "yes" : "no"))]),
  ];
  const widths = rows[0].map((_, column) => Math.max(...rows.map((cells) => cells[column].length)));
  rows.splice(
    1,
    0,
    widths.map((width) => "-".repeat(width)),
  );
  const table = rows
    .map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |\n`)
    .join("");
  const page = readFileSync("docs/hosts.md", "utf8").replace(/^\| Feature .*\n(\|.*\n)*/m, table);
  expect(page).toContain(table);
  await expect(page).toMatchFileSnapshot("../docs/hosts.md");
});

test("each yes has a scenario on that host", async () => {
  const list = ["node_modules/vitest/vitest.mjs", "list", "test/conformance", "--no-isolate", "--json"];
  const { stdout } = await promisify(execFile)(process.execPath, list, { env: { ...process.env, HOSTS: undefined } });
  const scenarios = JSON.parse(stdout).map(({ name, file }) => {
    const [host, title] = name.split(" > ");
    return { host, text: `${/([\w-]+)\.test\.ts$/.exec(file)[1]}: ${title}` };
  });
  const unshown = FEATURES.flatMap(([title, has, shownBy]) =>
    HOSTS.filter(
      ([, name, port]) => has(port) && !scenarios.some(({ host, text }) => host === name && shownBy.test(text)),
    ) //
      .map(([host]) => `${title} on ${host}`),
  );
  expect(unshown).toEqual([]);
});
