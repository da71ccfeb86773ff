import { mkdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { tempProject } from "../../../test/harness/in-process/index.ts";
import { toolCall } from "../../hosts/opencode/tool-calls.ts";
import { claudeCode } from "../claude-code/index.ts";
import { models } from "../models/index.ts";
import { agents, delegation } from "./index.ts";

const USER = "~/.config/belay/belay.jsonc";
const ADVISERS = ["oracle", "librarian", "explore", "multimodal-looker", "metis", "momus"];

function team(files = {}) {
  const project = tempProject(files);
  const { belay, notices } = project.open([agents, models, claudeCode], {
    agents: async () => [...belay.kit.agents, { name: "build", mode: "primary" }, { name: "mine", mode: "all" }],
  });
  let sessions = 0;
  const as = (agent, parent?) => Object.assign(belay.session(`s${++sessions}`, parent), { agent });
  /** Why the guard refuses a call, or undefined. */
  const refusal = (session, name, args = {}) =>
    belay.calls.before(session, toolCall(belay.directory, "call", name, args)).catch((error) => error.message);
  const agent = (name) => belay.kit.agents.find((each) => each.name === name);
  return { project, belay, notices, as, refusal, agent };
}

test("advisers cannot write with any tool", async () => {
  const { as, refusal, belay } = team();
  const calls = [
    ["write", { filePath: ".belay/plans/a.md" }],
    ["edit", { filePath: "a" }],
    ["apply_patch", { patchText: "*** Add File: a" }],
    ["bash", { command: "touch a" }],
    ["filesystem_write_file"],
    ["db_query"],
    ["notes_findAndReplace"],
  ];
  for (const name of ADVISERS) {
    for (const call of calls) expect(await refusal(as(name), ...call), `${name} ${call[0]}`).toBeDefined();
    expect(await refusal(as(name), "read", { filePath: "a" })).toBeUndefined();
  }
  for (const request of [
    { kind: "edit", path: "/a" },
    { kind: "shell", command: "make" },
    { kind: "tool", name: "x_drop" },
  ]) {
    await expect(belay.calls.permit(as("oracle"), request)).rejects.toThrow("oracle is read-only");
    await belay.calls.permit(as("sisyphus"), request);
  }
  for (const name of [
    "webfetch",
    "websearch_web_search_exa",
    "context7_resolve-library-id",
    "context7_query-docs",
    "grep_app_searchGitHub",
  ]) {
    expect(await refusal(as("librarian"), name)).toBeUndefined();
  }
});

test("an adviser's shell reads", async () => {
  const { as, refusal } = team();
  const session = as("explore");
  for (const command of [
    "ls -la src/*.ts && wc -l $(git ls-files) 2>/dev/null",
    "rg -n 'a > b' --glob '*.ts' src | sort -u | uniq -c | head -5",
    'cd "my dir"; git --no-pager log --oneline -5 -- src/*.ts 2>&1',
    "git -C lib diff HEAD~1..HEAD",
    "git branch -a",
    "git stash list",
    "find . -name '*.md' -not -path './node_modules/*'",
    "sed -n '10,20p' a.ts",
    'grep -r "$HOME" . < /etc/hostname',
    "gh issue view 1 --repo a/b",
  ]) {
    expect(await refusal(session, "bash", { command }), command).toBeUndefined();
  }
});

test("an adviser's shell does nothing else", async () => {
  const { as, refusal } = team();
  const session = as("explore");
  for (const command of [
    "echo a > b",
    "echo a >> b",
    "ls &> b",
    "ls >& b",
    "cat <> b",
    "{ ls; } > b",
    "cat > b <<E\nx\nE",
    "ls\nrm a",
    "ls | tee b",
    "ls | xargs rm",
    'echo "$(rm a)"',
    "echo `rm a`",
    "cat <(rm a)",
    "ls() { rm a; }; ls",
    "for f in *; do rm $f; done",
    "GIT_EXTERNAL_DIFF=rm git diff",
    "./ls",
    "$CMD a",
    "constructor",
    "sh -c 'rm a'",
    "node -e 1",
    "npm test",
    "sed -i s/a/b/ a",
    "sed -n 'w b' a",
    "sed -n 1p a -i",
    "find . -delete",
    "find . '-del'ete",
    "find . -dele\\te",
    "find . $(echo -delete)",
    "find . {-delete,-print}",
    "find . -exec rm {} +",
    "sort -uo a a",
    "sort --outp=a a",
    "uniq a b",
    "rg --pre rm a",
    "git checkout .",
    "git branch new",
    "git branch -D old",
    "git tag v1",
    "git stash",
    "git config user.name x",
    "git diff --output=a",
    "git -c core.pager=rm log",
    "git grep -Orm a",
    "gh pr merge 1",
    "ls 'unclosed",
  ]) {
    expect(await refusal(session, "bash", { command }), command).toContain("read-only");
  }
});

test("the planner writes only plans, and no link leads out of their folder", async () => {
  const { as, refusal, project } = team({ "src/a.md": "" });
  mkdirSync(project.resolve(".belay/plans"), { recursive: true });
  symlinkSync(project.resolve("src"), project.resolve(".belay/plans/out"));
  symlinkSync(project.resolve("src/new.md"), project.resolve(".belay/plans/dangling.md"));
  const write = (filePath) => refusal(as("prometheus"), "write", { filePath });
  expect([await write(".belay/plans/a.md"), await write(".belay/plans/new/b.MD")]).toEqual([undefined, undefined]);
  for (const path of [
    "a.md",
    ".belay/plans/a.js",
    ".belay/plans/../rules/a.md",
    ".belay/plans/out/a.md",
    ".belay/plans/dangling.md",
    ".belay/plans-2/a.md",
  ]) {
    expect(await write(path), path).toBeDefined();
  }
  const patchText = "*** Update File: .belay/plans/a.md\n*** Move to: src/a.md";
  expect(await refusal(as("prometheus"), "apply_patch", { patchText })).toContain("only Markdown plans");
});

test("a role holds for every descendant, as it stood when the child was briefed", async () => {
  const { as, refusal, belay } = team();
  const write = (session) => refusal(session, "write", { filePath: ".belay/plans/a.md" });
  const [planner, lead] = [as("prometheus"), as("sisyphus")];
  const [bound, free] = [as("mine", planner), as("mine", lead)];
  for (const child of [bound, free]) await belay.onPrompt(child, "work");
  [planner.agent, lead.agent] = ["sisyphus", "prometheus"];
  expect(await write(bound)).toContain("read-only");
  expect(await write(as("sisyphus-junior", bound))).toContain("read-only");
  expect(await write(free)).toBeUndefined();
});

test("each role delegates only to whom it may", async () => {
  const { as, refusal, belay } = team();
  const reach = async (name) => {
    const { agents, categories } = await delegation(belay, as(name));
    return [agents.map((agent) => agent.name), categories];
  };
  expect(await reach("sisyphus")).toEqual([["sisyphus-junior", ...ADVISERS, "mine"], true]);
  expect(await reach("prometheus")).toEqual([[...ADVISERS, "mine"], false]);
  expect(await reach("metis")).toEqual([["librarian", "explore"], false]);
  expect(await refusal(as("sisyphus-junior"), "task", { subagent_type: "explore" })).toContain("cannot delegate");
  expect(await refusal(as("momus"), "subagent", { agent: "Mine" })).toContain("only to librarian, explore");
  expect(await refusal(as("prometheus"), "task", { category: "quick" })).toContain("can delegate only");
});

test("tools can be taken away or granted, but no setting lets an adviser write", async () => {
  const { as, refusal } = team({
    [USER]: {
      agents: { oracle: { tools: { "db_*": true, write: true, webfetch: false }, permission: { edit: "allow" } } },
      categories: { quick: { tools: { bash: false } } },
    },
  });
  expect(await refusal(as("oracle"), "db_query")).toBeUndefined();
  expect(await refusal(as("oracle"), "webfetch")).toContain("switched off");
  expect(await refusal(as("oracle"), "write", { filePath: "a" })).toContain("read-only");
  const junior = Object.assign(as("sisyphus-junior"), { category: "quick" });
  expect(await refusal(junior, "bash", { command: "ls" })).toContain("switched off");
});

test("each model family gets its own variant, unless the user replaced the prompt", () => {
  const { belay, as, agent } = team({ [USER]: { agents: { oracle: { prompt: "Mine." } } } });
  const prompt = (name, id) =>
    belay.kit.systemPrompt(as(name), { provider: "p", id }, `${agent(name).prompt}\nEnvironment`);
  const ids = ["claude-opus-5", "openai/gpt-5.6-sol", "gemini-3.1-pro", "k3", "gpt-oss-20b"];
  expect(new Set(ids.map((id) => prompt("sisyphus", id))).size).toBe(5);
  expect(prompt("sisyphus", ids[0])).toMatch(/^You are Sisyphus.*Work in steps.*\nEnvironment$/s);
  expect(prompt("oracle", ids[0])).toBe("Mine.\nEnvironment");
});

test("a repository's settings reach no outside file and loosen no rule, and mistakes are named", async () => {
  const { belay, agent, as, notices } = team({
    "~/secret.txt": "SECRET",
    ".belay/extra.md": "\uFEFFOne\r\nTwo\r\n",
    "agents/tester.md": "---\r\ndescription: Tests\r\n---\r\nTest it.",
    ".belay/belay.jsonc": {
      agent_definitions: ["agents/tester.md", "agents/gone.md"],
      agents: {
        oracle: { prompt_append: "file://~/secret.txt", permission: { external_directory: "allow" } },
        atlas: { prompt_append: "file://./extra.md", category: "quik" },
        libarian: { temperature: 0 },
      },
    },
  });
  expect(agent("oracle").prompt).not.toContain("SECRET");
  expect(agent("oracle").permissions.map(({ effect }) => effect)).toEqual(["deny", "deny"]);
  expect(belay.config.untrusted.map(({ kind }) => kind)).toEqual(["agents.oracle.permission"]);
  expect(agent("atlas").prompt).toMatch(/\n\nOne\nTwo$/);
  expect(agent("tester")).toMatchObject({ prompt: "Test it.", mode: "subagent" });
  const session = as("sisyphus");
  await belay.onRoute(session, "hi");
  await belay.onPrompt(session, "hi");
  for (const part of ['"librarian"?', '"quick"?', "outside the repository", "no file agents/gone.md"]) {
    expect(notices.join("\n")).toContain(part);
  }
});

test("the incumbent's names for agents carry over", () => {
  const { belay, agent } = team({
    "~/.config/opencode/oh-my-opencode.json": {
      sisyphus_agent: { disabled: true },
      disabled_agents: ["Momus (Plan Critic)"],
      agents: {
        "OmO-Plan": { prompt: "Be terse." },
        Oracle: { model: "a/b", variant: "high" },
        metis: { disable: true },
      },
    },
  });
  expect(belay.kit.team.order).toEqual(["hephaestus", "prometheus", "atlas"]);
  expect(belay.kit.agents).toHaveLength(8);
  expect(agent("prometheus").prompt).toMatch(/^You are Prometheus.*Be terse\.$/s);
  expect(agent("oracle").model).toEqual({ provider: "a", id: "b", variant: "high" });
});
