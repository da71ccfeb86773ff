import { expect, test, vi } from "vitest";
import { tempProject } from "../../../test/harness/in-process/index.ts";
import { runTool } from "../../core/tools/run.ts";
import { claudeCode } from "../claude-code/index.ts";
import { features } from "../index.ts";
import { libraryOf, skills } from "./index.ts";

const skill = (head, body = "Do it.") => `---\n${head}\n---\n${body}\n`;
const USER_CONFIG = "~/.config/belay/belay.jsonc";

function start(project, host = {}) {
  const wanted = features.filter(({ name }) =>
    ["agents", "models", "skills", "commands", claudeCode.name].includes(name),
  );
  const { belay, session, notices } = project.open(wanted, host);
  const tool = belay.kit.tools.find(({ name }) => name === "skill");
  const load = async (name, user_message?, permit = async (_request) => {}) =>
    (await runTool(tool, { name, user_message }, { session, permit })).output;
  const slash = async (name, args = "") =>
    (await belay.kit.commands.find((command) => command.name === name).run(session, args)).prompt;
  return { belay, session, notices, tool, load, slash };
}

test("the project's beats the user's, which beats the built-in, and each switch works", async () => {
  const { belay, tool, load } = start(
    tempProject({
      [USER_CONFIG]: {
        disabled_skills: ["Frontend"],
        disabled_commands: ["old"],
        skills: { handoff: false },
        claude_code: { skills: false },
      },
      "~/.agents/skills/debugging/SKILL.md": skill("description: Mine", "USER_DEBUG"),
      "~/.config/opencode/skills/group/ship/skill.md": "USER_SHIP",
      ".agents/skills/ship/SKILL.md": skill("name: ship", "PROJECT_SHIP"),
      ".agents/skills/ship/examples/SKILL.md": "NOT_A_SKILL",
      ".claude/skills/theirs/SKILL.md": "OFF",
      ".belay/skills/manual/SKILL.md": skill("disable-model-invocation: true"),
      ".belay/skills/background/SKILL.md": skill("user-invocable: false"),
      ".belay/commands/old.md": "OFF",
    }),
  );
  expect([await load("/Debugging"), await load("ship")]).toEqual([
    expect.stringContaining("USER_DEBUG"),
    expect.stringContaining("PROJECT_SHIP"),
  ]);
  for (const name of ["frontend", "handoff", "theirs", "old", "examples"])
    expect(libraryOf(belay).find(name)).toBeUndefined();
  await expect(load("manual")).rejects.toThrow("Only the user");
  const slashed = belay.kit.commands.map(({ name }) => name);
  expect(["manual", "background"].map((name) => [tool.description.includes(name), slashed.includes(name)])).toEqual([
    [false, true],
    [true, false],
  ]);
});

test("with 300 skills the listing keeps to its budget, and each is found by name and by topic", async () => {
  const names = Array.from({ length: 300 }, (_, n) => `team-workflow-${n}`);
  const files = names.map((name, n) => [
    `.claude/skills/${name}/SKILL.md`,
    skill(`description: ${"Long words. ".repeat(30)}About topic${n}x.`),
  ]);
  const { belay, tool, load } = start(tempProject(Object.fromEntries(files)));
  expect(tool.description.length).toBeLessThan(4200);
  expect(tool.description).toMatch(/and \d+ more/);
  expect((await load("*")).split(", ")).toEqual(expect.arrayContaining([...names, "debugging"]));
  expect(names.filter((name) => !libraryOf(belay).find(name))).toEqual([]);
  for (const n of [0, 99, 299]) expect(await load(`words about topic${n}x`)).toContain(`closest:\n${names[n]}:`);
  expect(await load("debuging")).toContain("closest:\ndebugging:");
});

test.each([
  [".claude/commands/c.md", "$0|$1|$2|$ARGUMENTS[1]|$1.50", 'a "b c"', "a|b c||b c|$1.50"],
  [".belay/commands/c.md", "$1|$2", "a b c", "a|b c"],
  [".belay/commands/c.md", "<$ARGUMENTS>", "$& $1 !`id` don't", "<$& $1 !`id` don't>"],
  [".belay/commands/c.md", "Use `println!`, `x`.", "a", "Use `println!`, `x`.\n\nARGUMENTS: a"],
  ["~/.claude/commands/c.md", '!`echo "$0" $ARGUMENTS[1]`', "'$(id)' ;id", "$(id) ;id\n\nARGUMENTS: '$(id)' ;id"],
  ["~/.claude/commands/c.md", "!`echo '$ARGUMENTS'; exit 3`", "", "$ARGUMENTS\n[Exit 3: echo '$ARGUMENTS'; exit 3]"],
])("%s: %j with %j", async (file, template, args, prompt) => {
  expect(await start(tempProject({ [file]: template })).slash("c", args)).toBe(prompt);
});

test("a repository's prompts and config bring in no outside file and no secret", async () => {
  const project = tempProject({
    "~/key.md": "LEAKED",
    "~/skills/far/SKILL.md": "LEAKED",
    ".env": "LEAKED",
    ".belay/commands/c.md": "@~/key.md @.env $TOKEN {env:TOKEN} {file:~/key.md} !`echo $TOKEN`",
    ".belay/belay.jsonc": {
      skills: { sources: ["~/skills"], near: { from: "~/key.md" }, inline: { template: "INLINE" } },
    },
  });
  vi.stubEnv("TOKEN", "LEAKED");
  const { belay, session, slash, notices } = start(project);
  await belay.onPrompt(session, "hello");
  expect([await slash("c"), ...libraryOf(belay).all.map(({ body }) => body)].join()).not.toContain("LEAKED");
  expect(await slash("inline")).toContain("INLINE");
  expect(notices.filter((text) => /outside the repository|secrets|belay trust/.test(text))).toHaveLength(5);
});

test("a skill's shell needs the host's permission, and trust that ends when its script changes", async () => {
  const project = tempProject({
    ".claude/skills/s/SKILL.md": "Out: !`sh $CLAUDE_SKILL_DIR/run.sh`",
    ".claude/skills/s/run.sh": "echo ONE",
  });
  const { belay, load } = start(project);
  belay.trust.grant(await skills.trustables(belay));
  const noShell = async ({ kind }) => {
    if (kind === "shell") throw new Error("Refused");
  };
  await expect(load("s", "", noShell)).rejects.toThrow("Refused");
  expect(await load("s")).toContain("Out: ONE");
  project.write({ ".claude/skills/s/run.sh": "echo TWO" });
  expect(await load("s")).toContain("Out: [Not run");
});

test("a skill that the host lists is not listed again, and an agent's own come once, until compaction", async () => {
  const project = tempProject({
    [USER_CONFIG]: { agents: { build: { skills: ["native"] } } },
    ".claude/skills/native/SKILL.md": skill("description: Hosted", "NATIVE_BODY"),
  });
  const { belay, session, tool, load } = start(project, { can: { loads: { places: [".claude/skills"] } } });
  session.agent = "build";
  expect([tool.description, ...belay.kit.commands.map(({ name }) => name)].join()).not.toContain("native");
  expect(await belay.onPrompt(session, "work")).toContain("NATIVE_BODY");
  expect([await belay.onPrompt(session, "more"), await load("native")].join()).not.toContain("NATIVE_BODY");
  expect(await belay.onCompaction(session)).toContain("NATIVE_BODY");
});

test.each(["context: Fork", "subtask: True", "subtask: yes # as before"])("%s hands a command on", async (head) => {
  const { slash } = start(tempProject({ ".belay/commands/audit.md": skill(head) }));
  expect(await slash("audit")).toMatch(/^Hand this.*sub-agent.*Do it/s);
});
