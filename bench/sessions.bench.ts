import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { claudeCode } from "../src/features/claude-code/index.ts";
import { goal } from "../src/features/goal/index.ts";
import { history } from "../src/features/history/index.ts";
import { longSessions } from "../src/features/long-sessions/index.ts";
import { Catalog, mcp } from "../src/features/mcp/index.ts";
import { plans } from "../src/features/plans/index.ts";
import { skills } from "../src/features/skills/index.ts";
import { tempProject } from "../test/harness/in-process/index.ts";
import { httpServer, stdioServer } from "../test/harness/mocks/mcp/servers.ts";
import { range, report, timedRuns } from "./report.ts";

test("the index lines of MCP, plans and history", () => {
  const { belay } = tempProject().open([goal, skills, claudeCode, plans, mcp, history], { history: async () => [] });
  const lines = belay.kit.tools
    .find(({ name }) => name === "belay")
    .description.match(/^(plan_|skill_mcp|session_).*/gm);
  report("index lines", encode(lines.join("\n")).length, { unit: "tokens", target: 100 });
});

test.each([0, 300])("MCP calls beside %i skills", async (count) => {
  const servers = { web: { url: (await httpServer()).url }, local: stdioServer };
  const files = range(count).map((n) => [`.claude/skills/s${n}/SKILL.md`, `Skill ${n}`]);
  const project = tempProject({ "~/.config/belay/belay.jsonc": { mcp: { servers } }, ...Object.fromEntries(files) });
  const { call } = project.open([skills, claudeCode, mcp]);
  for (const name of Object.keys(servers)) {
    const echo = async () => expect(await call(`${name}_echo`, { say: "hi" })).toBe("echo: hi");
    report(`${name}, ${count} skills: first call`, await timedRuns(1, echo));
    report(`${name}, ${count} skills: warm call`, await timedRuns(50, echo));
  }
});

test.each([50, 5000])("finding servers at start-up, with a ~/.claude.json of %i KB", async (size) => {
  const projects = Object.fromEntries(
    range(size).map((n) => [`/p/${n}`, { history: range(10).map(() => "x".repeat(97)) }]),
  );
  const { belay } = tempProject({ "~/.claude.json": { projects } }).open([skills, claudeCode, mcp]);
  report(`start-up, ${size} KB`, await timedRuns(9, () => new Catalog(belay)));
});

test.each([20, 1000])("closing a step in a chain of %i", async (length) => {
  const steps = range(length).map(
    (n) => `- [ ] ${n + 1}. Step\n  - Files: ${"src/a.ts ".repeat(50)}\n  - Depends on: ${n || "none"}\n`,
  );
  const { command, call } = tempProject({ ".belay/plans/long.md": steps.join("") }).open([goal, plans]);
  await command("start-work");
  report(`plan_step, ${length} steps`, await timedRuns(10, (n) => call("plan_step", { step: n + 1 })));
});

test.each([0.002, 5, 50])("passing on %d MB of output", async (megabytes) => {
  const { belay, session } = tempProject().open([longSessions]);
  const output = "a line of output here\n".repeat((megabytes * 1e6) / 22);
  const call = { id: "call", name: "fetch", kind: "other", args: {}, paths: [] };
  report(`${megabytes} MB of output`, await timedRuns(5, () => belay.calls.after(session, call, output)));
});
