import { rmSync } from "node:fs";
import stringWidth from "string-width";
import { expect, onTestFinished, test } from "vitest";
import { tempProject } from "../../../test/harness/in-process/index.ts";
import { CLI } from "../../../test/harness/machine.ts";
import { Terminal } from "../../../test/harness/terminal.ts";
import { soon } from "../../../test/harness/time.ts";
import { budgets } from "../budgets/index.ts";
import { Goals, goal } from "../goal/index.ts";
import { loadReports, watch } from "./index.ts";

const USAGE = { input: 100, output: 20, reasoning: 5, cacheRead: 300, cacheWrite: 0, cost: 0.5 };
const HOSTILE = "<script>x</script> \x1b]0;title\x07| @team #12 ![a](https://example.invalid/a) ``` *b*";

async function setUp(files = {}) {
  const project = tempProject({ "kept.txt": "1\n2\n", "gone.txt": "1\n", "mine.txt": "1\n", ...files });
  await project.commit();
  const { belay, session } = project.open([watch, budgets, goal], { abort: async () => {} });
  const as = (each, agent) => Object.assign(each, { agent, model: { provider: "mock", id: `${agent}-model` } });
  async function finish(each = session) {
    await belay.gate.working(each);
    await belay.gate.turnEnded(each, { kind: "finished", reply: "Done." });
  }
  const shell = (command, each = session) =>
    belay.calls.before(each, { id: "1", name: "bash", kind: "shell", args: {}, paths: [], command });
  async function child(id, title, parent = session) {
    const made = as(belay.session(id, parent), "explore");
    await belay.onPrompt(made, title);
    return made;
  }
  const report = async () => (await loadReports()).readReport(belay, session.id);
  as(session, "sisyphus");
  return { project, belay, session, finish, shell, child, report };
}

/** The sidebar of a session, kept up to date until the test ends. */
async function sidebarOf(belay, session) {
  const closed = new AbortController();
  onTestFinished(() => closed.abort());
  const shown = { lines: [], notices: [] };
  await watch.sidebar(belay, session.id, {
    width: 36,
    closed: closed.signal,
    draw: (lines) => (shown.lines = lines.map((line) => line.map(([text]) => text).join(""))),
    notice: (text) => shown.notices.push(text),
  });
  return shown;
}

test("the sidebar follows the tree within its width, and puts the cost against this prompt's budget", async () => {
  const { belay, session, finish, shell, child } = await setUp({ ".belay/belay.jsonc": { budget: { max_cost: 2 } } });
  await belay.onPrompt(session, "earlier");
  await belay.onUsage(session, USAGE);
  await finish();
  const shown = await sidebarOf(belay, session);
  await belay.onPrompt(session, "now");
  for (let n = 0; n < 10; n++) await finish(await child(`old-${n}`, `old ${n}`));
  const busy = await child("busy", "日本語".repeat(20));
  await shell(`echo ${HOSTILE}`, await child("deep", "deeper", busy));
  await belay.onUsage(busy, USAGE);
  belay.notify(session, "Look\x1b[2J here");

  await soon(() => expect(shown.notices).toEqual(["Look here"]));
  expect(shown.lines.slice(-9)).toEqual([
    "    日本語日本語日本語日本語日本語…",
    "    → thinking",
    "    ● explore · explore-model",
    "      deeper",
    "      → bash echo <script>x</script…",
    "  + 5 earlier",
    "",
    "Cost $1.00 · 850 tokens",
    "███░░░░░░░ 25% of $2 budget",
  ]);
  expect(Math.max(...shown.lines.map((line) => stringWidth(line)))).toBe(36);
});

test("a sidebar that is switched off draws nothing and still shows notices", async () => {
  const { belay, session } = await setUp({ ".belay/belay.jsonc": { tui: { sidebar: { enabled: false } } } });
  const shown = await sidebarOf(belay, session);
  await belay.onPrompt(session, "work");
  belay.notify(session, "News");
  await soon(() => expect(shown).toEqual({ lines: [], notices: ["News"] }));
});

test("a report has the run's own changes and evidence, which a later prompt's edits put in doubt", async () => {
  const { project, belay, session, finish, shell, child, report } = await setUp();
  project.write({ "mine.txt": "the user's own\n" });
  new Goals(belay).start(session.id, "make it", ["cat new*"]);
  await belay.onPrompt(session, "make it");
  await shell("edit");
  await finish();
  const helper = await child("helper", "help");
  for (const each of [session, session, helper]) await belay.onUsage(each, USAGE);
  await finish(helper);
  project.write({ "kept.txt": "1\nb\nc\n", "new é[1].txt": "proof", "image.bin": "\0", "empty.py": "" });
  rmSync(project.resolve("gone.txt"));
  await finish();
  await soon(async () => expect((await report()).status).toBe("done"));
  project.write({ "afterwards.txt": "" });

  expect(await report()).toMatchObject({
    verified: true,
    changes: [
      { path: "empty.py", added: 0, removed: 0 },
      { path: "gone.txt", added: 0, removed: 1 },
      { path: "image.bin", added: null },
      { path: "kept.txt", added: 2, removed: 1 },
      { path: "new é[1].txt", added: 1, removed: 0 },
    ],
    checks: [{ results: [{ exitCode: 1 }, { exitCode: 1 }, { exitCode: 0, output: "proof" }] }],
    usage: [
      { agent: "sisyphus", requests: 2, cacheRead: 600, cost: 1 },
      { agent: "explore", model: "mock/explore-model", requests: 1 },
    ],
    injected: expect.arrayContaining([expect.objectContaining({ source: "goal", times: 1 })]),
    decisions: [{ kind: "continued", text: expect.stringContaining("failed (exit 1)") }, {}, { kind: "done" }],
  });
  expect((await project.belay(["report"])).stdout).toMatch(/sisyphus +mock\/sisyphus-model +2 +800 +75% +50 +\$1\.00/);

  await belay.onPrompt(session, "one more thing");
  await shell("edit");
  project.write({ "mine.txt": "changed again\n", "gone.txt": "1\n" });
  await finish();
  await soon(async () => expect((await report()).changedSinceChecks).toBe(true));
  expect(await report()).toMatchObject({ verified: false, changes: { 4: { path: "mine.txt", editedBefore: true } } });
  expect((await report()).changes).toHaveLength(5);
});

test("text from a model or a repository stays text in every form", async () => {
  const { project, belay, session, finish, shell, child } = await setUp({ "output.txt": `${HOSTILE}\n</details>` });
  new Goals(belay).start(session.id, HOSTILE, ["cat output.txt # <b>`"]);
  await belay.onPrompt(session, HOSTILE);
  await shell("edit");
  project.write({ "<img src=x>|`.txt": "1" });
  await finish(await child("helper", HOSTILE));
  const settled = belay.gate.settled(session);
  await finish();
  await settled;
  const [text, html, markdown] = await Promise.all(
    [[], ["--html"], ["--markdown"]].map(async (form) => (await project.belay(["report", ...form])).stdout),
  );
  for (const written of [text, html, markdown]) expect(written.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
  expect(html).toContain("&#60;script&#62;");
  expect(html).not.toMatch(/<(?:script|img|link|a)\b|<b>`/);
  expect(markdown).toContain(
    "## \\<script\\>x\\</script\\> | `@team` `#12` `![a](https://example.invalid/a)` \\`\\`\\` \\*b\\*",
  );
  expect(markdown).toContain("| `` <img src=x>\\|`.txt `` | +1 |");
  expect(markdown).toMatch(/\n````text\n<script>.*\n<\/details>\n````\n/);
});

test("work whose process has ended is not shown as running", async () => {
  const { project, belay, session, child } = await setUp();
  await belay.onPrompt(session, "work");
  await child("helper", "help");
  const owner = { pid: process.pid, started: "another time" };
  belay.store.records("watched").put(session.id, belay.root, { sessionId: session.id, working: true, owner });
  expect((await project.belay(["status"])).stdout).toMatch(/^Belay cut off.*■ explore/s);
  expect(await project.belay(["stop"])).toMatchObject({ code: 0, stdout: "Nothing is running.\n" });
});

test("status --watch follows a run in a terminal, and stop --all ends it from anywhere", async () => {
  const { project, belay, session, shell, child } = await setUp();
  const command = [process.execPath, CLI, "status", "--watch"];
  const terminal = await Terminal.open(project.machine, project.directory, command, { columns: 60 });
  onTestFinished(terminal.close);
  await terminal.shows("has not run in this project");
  await belay.onPrompt(session, "work");
  await shell("npm test", await child("helper", "help"));
  await terminal.shows("Belay working", "→ bash npm test");
  expect((await project.belay(["stop", "--all"], { cwd: project.machine.home })).stdout).toContain("Stopped main");
  await terminal.shows("Belay stopped", "Stopped by `belay stop`.", "■ explore");
});

test("an unknown session and an empty project get a plain message", async () => {
  const project = tempProject();
  const [unknown, empty] = await Promise.all([project.belay(["stop", "--session-id", "x"]), project.belay(["report"])]);
  expect(unknown).toMatchObject({ code: 2, stderr: expect.stringContaining('no session "x"') });
  expect(empty).toMatchObject({ code: 1, stderr: expect.stringContaining("nothing to report") });
});
