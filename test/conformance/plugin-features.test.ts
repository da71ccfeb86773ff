import { join } from "node:path";
import { expect } from "vitest";
import { PROGRAMS } from "../code/desk.ts";
import { httpServer } from "../harness/mocks/mcp/servers.ts";
import { EVERY_HOST, HOOK_HOSTS } from "../harness/real-hosts/hosts.ts";
import { onEachHost } from "../harness/real-hosts/world.ts";
import { todos, viaGateway } from "../harness/replies/calls.ts";
import { occurrences } from "../harness/replies/children.ts";

const done = { text: "Done." };
const skill = (name, body) => `---\nname: ${name}\ndescription: A skill\n---\n${body}`;

onEachHost((scenario, host) => {
  scenario.withPi("rules, skills and commands arrive once, whoever loads them", async (world) => {
    const long = (name) => `---\nalwaysApply: true\n---\n${`A line of ${name}.\n`.repeat(600)}END_OF_${name}`;
    await world.commit({
      "AGENTS.md": "ROOT_AGENTS",
      "lib/AGENTS.md": "NESTED_AGENTS",
      "lib/a.txt": "a\n",
      ".belay/rules/one.md": long("ONE"),
      ".belay/rules/two.md": long("TWO"),
      ".claude/rules/always.md": "CLAUDE_RULE",
      ".cursor/rules/text.mdc": "---\nglobs: *.txt\n---\nGLOB_RULE",
      ".claude/skills/for-claude/SKILL.md": skill("for-claude", "x"),
      ".agents/skills/for-agents/SKILL.md": skill("for-agents", "x"),
      ".belay/skills/tidy/SKILL.md": skill("tidy", "TIDY_BODY"),
      ".belay/commands/greet.md": "GREET $ARGUMENTS",
    });
    const read = host.read(join(world.project, "lib/a.txt"));
    world.model.script(read, read, { tool: "skill", args: { name: "tidy" } }, done);
    const chat = await world.chat();
    await chat.say(`${host.name === "pi" ? "/" : "$"}greet the world`);
    const [first, , , last] = world.model.requests.map(({ text }) => text);
    const atOnce = ["ROOT_AGENTS", "END_OF_ONE", "END_OF_TWO", "CLAUDE_RULE", "GREET the world"];
    const later = ["NESTED_AGENTS", "GLOB_RULE", "TIDY_BODY"];
    expect([...atOnce, ...later].filter((marker) => first.includes(marker))).toEqual(atOnce);
    expect([...atOnce, ...later].filter((marker) => occurrences(last, marker) !== 1)).toEqual([]);
    const own = host.name === "claude" ? "for-claude" : "for-agents";
    expect(
      JSON.stringify(world.model.requests[0].body).match(
        new RegExp(`${host.name === "pi" ? "" : "[- ]"}${own}\\b`, "g"),
      ),
    ).toHaveLength(1);
    expect(last.startsWith(first)).toBe(true);
  });

  scenario.withPi("a keyword's goal and the todos are continued, and outlast a summary", async (world) => {
    const propose = viaGateway("update_goal", { criteria: [] });
    const full = { ...todos({ "the last step": "pending" }), inputTokens: 990_000 };
    world.model.script(propose, full, done, host.shell("touch made"), todos({}), done);
    expect((await (await world.chat()).say("ulw make the file")).status).toBe("done");
    const [first, , afterSummary, resumed] = world.model.requests;
    expect(first.text).toContain("Ultrawork");
    expect(afterSummary.text).toMatch(/Summary\..*Goal: ulw make the file.*the last step/s);
    expect(resumed.news).toContain("the last step");
  });

  scenario("the roster's advisers are sub-agents that get the rules and cannot write", async (world) => {
    await world.commit({ ".belay/rules/always.md": "---\nalwaysApply: true\n---\nFOR_ALL" });
    const isChild = ({ text }) => text.includes("You are Oracle");
    const child = [host.shell("touch by-oracle"), host.write(join(world.project, "patched"), "x"), { text: "ADVICE" }];
    const parent = host.delegate("oracle", "look at it");
    world.model.script((request) => {
      const step = (isChild(request) ? child : parent).shift() ?? { text: "Advised." };
      return typeof step === "function" ? step(request) : step;
    });
    const { result } = await world.run(["ask the oracle"]);
    const [started, , refused] = world.model.requests.filter(isChild);
    expect(started.text).toContain("FOR_ALL");
    expect(occurrences(refused.text, "oracle is read-only")).toBe(2);
    expect(await world.sh("git status --porcelain")).toBe("");
    expect(JSON.stringify(world.model.requests.at(-1).body)).toContain("ADVICE");
    expect(result).toMatchObject({
      success: true,
      summary: "Advised.",
      tokens: { output: world.model.requests.length * 10 },
    });
  });
}, HOOK_HOSTS);

onEachHost((scenario, host) => {
  scenario("a write is answered with its new errors and needless comments, and the code tools work", async (world) => {
    world.configure({
      lsp: { typescript: { command: [PROGRAMS.tsc(), "--lsp", "--stdio"] } },
      language_servers: { edit_wait_seconds: 25, idle_seconds: 3 },
    });
    await world.commit({ "tsconfig.json": {}, "a.ts": "console.log(1);\n", "hidden/b.ts": "console.log('SECRET');\n" });
    if (host.name === "claude")
      world.configureHost({
        permissions: { defaultMode: "acceptEdits", allow: ["mcp__plugin_belay_belay"], deny: ["Read(./hidden/**)"] },
      });
    const search = { pattern: "console.log($A)", lang: "typescript" };
    const replace = viaGateway("ast_grep_replace", {
      ...search,
      paths: ["a.ts"],
      rewrite: "console.warn($A)",
      dryRun: false,
    });
    world.model.script(
      host.write(
        join(world.project, "new.ts"),
        '// Changed this to a string as requested\nexport const n: number = "1";\n',
      ),
      viaGateway("ast_grep_search", search),
      replace,
      replace,
      done,
    );
    await (await world.chat()).say("work");
    const [, written, found, , replaced] = world.model.requests.map(({ news }) => news);
    expect(written).toMatch(/introduced 1 error.*not assignable/s);
    expect(written).toMatch(/comment.*Changed this to a string/is);
    expect(found).toContain("console.log(1)");
    // Claude Code's own tools do the writing, and its rule hides the other file.
    expect(found.includes("SECRET")).toBe(host.name !== "claude");
    expect(/your own edit tool.*\+console.warn/s.test(replaced)).toBe(host.name === "claude");
    expect(world.read("a.ts")).toBe(host.name === "claude" ? "console.log(1);\n" : "console.warn(1);\n");
  });
}, EVERY_HOST);

onEachHost(
  (scenario, host) => {
    scenario.withPi(
      "the planner writes only a plan, which /start-work continues until its check passes",
      async (world) => {
        const plan = "- [ ] 1. Make it\n  - Check: `test -f made`\n";
        const write = (path, content) => host.write(join(world.project, path), content);
        world.model.script(write("made", "x"), write(".belay/plans/work.md", plan), done);
        const chat = await world.chat();
        await chat.command("prometheus", "plan it");
        expect(world.model.requests[0].text).toContain("You are Prometheus");
        expect(world.exists("made")).toBe(false);

        const close = viaGateway("plan_step", { step: "1" });
        world.model.script(close, done, write("made", "x"), host.shell("test -f made"), close, done);
        expect((await chat.command("start-work")).status).toBe("done");
        expect(world.model.requests[5].news).toContain("The plan is not finished");
        expect(world.read(".belay/plans/work.md")).toContain("[x] 1.");
      },
    );

    scenario("reaches MCP servers within the host's rules, and stops at a budget", async (world) => {
      const docs = await httpServer();
      world.configure({ disabled_mcps: ["websearch", "grep_app"], mcp: { servers: { context7: { url: docs.url } } } });
      const [echo, pid] = [viaGateway("context7_echo", { say: "hi" }), viaGateway("context7_pid")];
      if (host.name === "claude")
        world.configureHost({ permissions: { deny: ["mcp__plugin_belay_belay__context7_pid"] } });
      world.model.script(echo, pid, { ...host.shell("sleep 0.3"), inputTokens: 100_000 });
      const { code, result } = await world.run(["--allow", "all", "--max-tokens", "150000", "look it up"]);
      expect(world.model.requests[1].news).toContain("echo: hi");
      expect(world.model.requests[2].news).toMatch(/outside the sandbox|permission rule/);
      expect([code, result.reason]).toEqual([1, expect.stringContaining("150000 tokens is used up")]);
    });
  },
  ["codex", "claude"],
);

onEachHost(
  (scenario) => {
    scenario("anchored edits write only where the sandbox allows", async (world) => {
      await world.commit({ "a.txt": "one\ntwo\n" });
      world.configureHost({ sandbox_mode: "read-only" });
      const replace = ({ news }) =>
        viaGateway("edit_lines", {
          path: "a.txt",
          edits: [{ op: "replace", pos: /2[a-z]{2}(?= two)/.exec(news)[0], lines: ["2"] }],
        });
      const create = (path) => viaGateway("edit_lines", { path, edits: [{ op: "append", lines: ["x"] }] });
      const steps = [
        viaGateway("read_lines", { path: "a.txt" }),
        replace,
        create("new/b.txt"),
        create(".git/hooks/x"),
        done,
      ];
      world.model.script(...steps);
      await world.run(["edit"]);
      expect(occurrences(world.model.requests[4].text, "sandbox does not let")).toBe(3);
      expect(await world.sh("git status --porcelain; ls")).toBe("a.txt\n");

      world.model.script(...steps);
      await world.run(["--allow", "edits", "edit"]);
      expect([world.read("a.txt"), world.exists("new/b.txt"), world.exists(".git/hooks/x")]).toEqual([
        "one\n2\n",
        true,
        false,
      ]);
    });
  },
  ["codex", "codex-code-mode"],
);
