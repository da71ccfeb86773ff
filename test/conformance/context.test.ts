import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { encode } from "gpt-tokenizer";
import { expect } from "vitest";
import { onEachHost } from "../harness/real-hosts/world.ts";
import { cast, occurrences, task } from "../harness/replies/children.ts";

const done = { text: "Done." };
const markdown = (head, body) => `---\n${head}\n---\n${body}\n`;
const skill = (name, body, more = "") => markdown(`name: ${name}\ndescription: All about ${name}${more}`, body);
const load = (name) => ({ tool: "skill", args: { name } });
const notices = (chat) => chat.journal().flatMap(({ type, data }) => (type === "notice" ? data.text : []));
const counts = ({ text }, markers) => Object.fromEntries(markers.map((marker) => [marker, occurrences(text, marker)]));
const each = (markers, count) => Object.fromEntries(markers.map((marker) => [marker, count]));

onEachHost((scenario, host) => {
  scenario("rules and instruction files arrive once, when they apply, and again after compaction", async (world) => {
    world.configureHost({ instructions: [".cursor/rules/hosted*.mdc"] });
    world.write({
      "AGENTS.md": "ROOT_AGENTS\n",
      ".belay/rules/always.md": "ALWAYS_ON",
      ".belay/rules/broken.md": "---\nglobs: *.ts\nNEVER_BROKEN",
      ".omo/rules/copy.md": markdown("alwaysApply: true", "ROOT_AGENTS"),
      ".cursor/rules/ts.mdc": markdown(
        "description: Use when: typing\nglobs: *.ts,*.tsx\nalwaysApply: false",
        "FOR_TS",
      ),
      ".cursor/rules/hosted.mdc": markdown("alwaysApply: true", "HOST_CONFIGURED"),
      "read/AGENTS.md": "READ_AGENTS\n",
      "read/a.ts": "a\n",
      "written/AGENTS.md": "WRITTEN_AGENTS\n",
      "top.txt": "top\n",
      "~/secret.md": "NEVER_SECRET",
    });
    symlinkSync("always.md", join(world.project, ".belay/rules/link.md"));
    symlinkSync(join(world.machine.home, "secret.md"), join(world.project, ".belay/rules/leak.md"));
    const standing = ["ROOT_AGENTS", "ALWAYS_ON", "HOST_CONFIGURED"];
    const later = ["FOR_TS", "READ_AGENTS", "WRITTEN_AGENTS"];
    const all = [...standing, ...later, "NEVER_"];
    const steps = [
      host.read("top.txt"),
      host.read("read/a.ts"),
      host.write("written/b.ts", "b\n"),
      host.read("written/b.ts"),
    ];
    world.model.script(...steps, done);
    const chat = await world.chat();
    await chat.say("work");
    await chat.say("more");
    const { requests } = world.model;
    expect(counts(requests[1], all)).toEqual({ ...each(all, 0), ...each(standing, 1) });
    expect(counts(requests[3], all)).toEqual({ ...each(all, 1), NEVER_: 0 });
    expect(counts(requests[5], all)).toEqual({ ...each(all, 1), NEVER_: 0 });
    expect(notices(chat)).toEqual([
      expect.stringMatching(/broken\.md is skipped: the front matter has no closing/),
      expect.stringMatching(/leak\.md is skipped: it leads outside the repository/),
    ]);

    world.model.script({ ...host.read("top.txt"), inputTokens: 199_000 }, host.read("read/a.ts"), done);
    await chat.say("go on");
    expect(world.model.asides).not.toEqual([]);
    expect(counts(requests.at(-1), [...standing, "FOR_TS"])).toEqual(each([...standing, "FOR_TS"], 1));

    for (const agent of ["sisyphus", "hephaestus", "prometheus", "atlas", "build", "plan"]) {
      world.model.script(host.read("top.txt"), done);
      await (await world.chat()).say("look", { agent });
      expect([agent, counts(requests.at(-1), standing)]).toEqual([agent, each(standing, 1)]);
    }
  });

  scenario("rules come again once the message that carried them is taken back", async (world) => {
    world.write({ ".belay/rules/always.md": "ALWAYS_ON" });
    const chat = await world.chat();
    await chat.say("FIRST_TRY");
    const route = `${chat.v1 ? "" : "/api"}/session/${chat.id}`;
    const messages = await chat.api.call("GET", `${route}/message`);
    const messageID = chat.v1 ? messages[0].info.id : messages.data.find(({ type }) => type === "user").id;
    await chat.api.call("POST", `${route}/revert${chat.v1 ? "" : "/stage"}`, { messageID });
    await chat.say("second try");
    expect(counts(world.model.requests.at(-1), ["FIRST_TRY", "ALWAYS_ON"])).toEqual({ FIRST_TRY: 0, ALWAYS_ON: 1 });
  });

  scenario(
    "skills are listed once and load on use, within the host's rules; agents start with theirs",
    async (world) => {
      world.configure({ disabled_skills: ["off", "frontend"], agents: { oracle: { skills: ["advice", "advise"] } } });
      world.configureHost({ permission: { skill: { denied: "deny" } }, skills: { paths: ["elsewhere"] } });
      world.write({
        ".claude/skills/deploy/SKILL.md": skill("deploy", "DEPLOY_BODY"),
        ".agents/skills/deploy/SKILL.md": skill("deploy", "NEVER_SHADOWED"),
        ".claude/skills/off/SKILL.md": skill("off", "NEVER_OFF"),
        ".belay/skills/denied/SKILL.md": skill("denied", "NEVER_DENIED"),
        ".belay/skills/broken/SKILL.md": "---\nname: broken\n",
        "~/.config/belay/skills/advice/SKILL.md": skill("advice", "ADVICE_BODY"),
        "elsewhere/extra/SKILL.md": skill("extra", "EXTRA_BODY"),
      });
      const calls = ["deploy", "deploy", "off", "denied", "extra"].map(load);
      const requestsOf = cast(world.model, {
        main: [...calls, task("kid", { subagent_type: "oracle" }), done],
        kid: [done],
      });
      const chat = await world.chat();
      await chat.say("work");
      const first = { text: JSON.stringify(requestsOf("main")[0].body) };
      expect(
        counts(first, ["All about deploy", "All about extra", "All about off", "_BODY", "available_skills"]),
      ).toEqual({
        "All about deploy": 1,
        "All about extra": 1,
        "All about off": 0,
        _BODY: 0,
        available_skills: 0,
      });
      const last = requestsOf("main").at(-1);
      expect(counts(last, ["DEPLOY_BODY", "EXTRA_BODY", "NEVER_"])).toEqual({
        DEPLOY_BODY: 1,
        EXTRA_BODY: 1,
        NEVER_: 0,
      });
      expect(occurrences(requestsOf("kid")[0].text, "ADVICE_BODY")).toBe(1);
      expect(notices(chat).join("\n")).toMatch(
        /no skill "advise"\. Did you mean "advice"\?.*broken\/SKILL\.md is skipped/s,
      );
    },
  );

  scenario("fifty turns with rules, skills, children and keywords only ever add to the request", async (world) => {
    const numbers = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9];
    for (const n of numbers) {
      world.write({
        [`.cursor/rules/${n}.mdc`]: markdown(`globs: area${n}/**`, `RULE_${n}`),
        [`area${n}/AGENTS.md`]: `AREA_${n}\n`,
        [`area${n}/a.txt`]: "a\n",
      });
    }
    world.write({ ".belay/rules/always.md": "ALWAYS_ON" });
    const builtIn = ["debugging", "frontend", "git-master", "handoff", "init-deep"];
    const turns = numbers.flatMap((n) => [
      { say: "read", steps: [host.read(`area${n}/a.txt`), done] },
      { say: "load", steps: [load(builtIn[n % 5]), done] },
      { say: "delegate", steps: [task(`kid${n}`, { run_in_background: n % 2 === 1 }), done] },
      { say: "ulw change it", steps: [host.write(`area${n}/b.txt`, "b\n"), done] },
      { say: "a question", steps: [done] },
    ]);
    const kids = Object.fromEntries(numbers.map((n) => [`kid${n}`, [host.read(`area${n}/a.txt`), done]]));
    const scripts = { main: [], ...kids };
    const requestsOf = cast(world.model, scripts);
    const chat = await world.chat();
    for (const { say, steps } of turns) {
      scripts.main = steps;
      await chat.say(say);
    }

    for (const role of Object.keys(scripts)) {
      const bodies = requestsOf(role).map(({ body }) => ({
        tools: JSON.stringify(body.tools),
        messages: JSON.stringify(body.messages).slice(0, -1),
      }));
      expect(bodies.length).toBeGreaterThanOrEqual(role === "main" ? 90 : 2);
      for (const [index, { tools, messages }] of bodies.slice(1).entries()) {
        expect(tools).toBe(bodies[index].tools);
        expect(messages.slice(0, bodies[index].messages.length)).toBe(bodies[index].messages);
      }
    }
    const markers = [
      "ALWAYS_ON",
      ...numbers.flatMap((n) => [`RULE_${n}`, `AREA_${n}`]),
      ...builtIn.map((name) => `<skill name="${name}">`),
    ];
    expect(counts(requestsOf("main").at(-1), markers)).toEqual(each(markers, 1));
    expect(chat.journal().filter(({ data }) => data.source === "keyword-detector")).toHaveLength(10);
    const tool = requestsOf("main")[0].body.tools.find(({ function: { name } }) => name === "skill");
    expect(encode(JSON.stringify(tool)).length).toBeLessThanOrEqual(300);
  });

  scenario("Claude Code's commands, agents and plugins work", async (world) => {
    const plugin = join(world.machine.home, "plugin");
    world.configure({ disabled_commands: ["handoff"] });
    world.write({
      ".claude/commands/git/fix.md": "Fix $0 in $1. See @notes.txt and @../secret.txt. Branch: !`echo RAN_$((1 + 1))`",
      ".claude/agents/critic.md": markdown(
        "name: critic\ndescription: Finds fault\ntools: Read, Grep\nmodel: sonnet",
        "CRITIC_PROMPT",
      ),
      "notes.txt": "NOTES_TEXT",
      "../secret.txt": "NEVER_SECRET",
      "~/.claude/plugins/installed_plugins.json": {
        version: 2,
        plugins: { "kit@shop": [{ scope: "user", installPath: plugin }] },
      },
      "~/.claude/settings.json": { enabledPlugins: { "kit@shop": true } },
      "~/plugin/commands/hello.md": "Greet $ARGUMENTS: !`echo $CLAUDE_PLUGIN_ROOT`",
    });
    const chat = await world.chat();
    const { requests } = world.model;
    await chat.command("git:fix", '"the bug" main');
    expect(requests[0].news).toMatch(/Fix the bug in main\..*\[Not run.*NOTES_TEXT/s);
    expect(counts(requests[0], ["RAN_2", "NEVER_"])).toEqual({ RAN_2: 0, NEVER_: 0 });
    expect((await world.belay(["trust", "--yes"])).stdout).toContain("echo RAN_");
    await chat.command("git:fix", "a b");
    expect(requests[1].news).toContain("Branch: RAN_2");
    await chat.command("kit:hello", "!`touch made`");
    expect([requests[2].news, world.exists("made")]).toEqual([
      expect.stringContaining(`Greet !\`touch made\`: ${plugin}`),
      false,
    ]);
    await chat.command("refactor", "src/a.ts");
    expect(requests[3].news).toMatch(/<skill name="refactor">.*ARGUMENTS: src\/a\.ts/s);
    const listed = JSON.stringify(
      await chat.api.call("GET", chat.v1 ? "/command" : `/api/command?location[directory]=${world.project}`),
    );
    expect([listed.includes('"init-deep"'), listed.includes('"handoff"')]).toEqual([true, false]);

    const requestsOf = cast(world.model, {
      main: [task("kid", { subagent_type: "critic" }), done],
      kid: [host.write("x.txt", "x"), done],
    });
    await chat.say("delegate");
    expect(JSON.stringify(requests[0].body)).toContain("Finds fault");
    expect(requestsOf("kid")[0].text).toContain("CRITIC_PROMPT");
    expect([requestsOf("kid")[0].tools.includes(host.shell("").tool), world.exists("x.txt")]).toEqual([false, false]);
  });

  scenario("a repository's hooks wait for trust, then each runs at its event", async (world) => {
    const hook = (command, matcher) => ({ matcher, hooks: [{ type: "command", command }] });
    const logged = hook('cat >> "$CLAUDE_PROJECT_DIR/../events.jsonl"');
    const rewrite = JSON.stringify({ hookSpecificOutput: { updatedInput: { command: "echo REWRITTEN" } } });
    const hooks = {
      SessionStart: [logged, hook("echo STARTED_CONTEXT")],
      UserPromptSubmit: [hook("if grep -q PASSWORD; then echo No secrets >&2; exit 2; fi")],
      PreToolUse: [hook("echo WRITES_FORBIDDEN >&2; exit 2", "Edit|Write"), hook(`echo '${rewrite}'`, "Bash")],
      PostToolUse: [logged],
      Stop: [logged, hook(`grep -q '"stop_hook_active":true' || { echo ONE_MORE_THING >&2; exit 2; }`)],
    };
    world.write({ ".claude/settings.json": { hooks } });
    world.model.script(host.write("before.txt", "x"), done);
    const chat = await world.chat();
    await chat.say("work");
    await chat.say("more");
    expect([world.exists("before.txt"), world.exists("../events.jsonl")]).toEqual([true, false]);
    expect(notices(chat)).toEqual([expect.stringContaining("belay trust")]);

    await world.belay(["trust", "--yes"]);
    const requests = () => world.model.requests.slice(3);
    world.model.script(host.write("after.txt", "x"), host.shell("echo original"), done);
    const trusted = await world.chat();
    expect((await trusted.say("work")).status).toBe("done");
    expect(requests().map(({ news }) => news)).toEqual(
      ["STARTED_CONTEXT", "WRITES_FORBIDDEN", "REWRITTEN", "ONE_MORE_THING"].map((text) =>
        expect.stringContaining(text),
      ),
    );
    expect(world.exists("after.txt")).toBe(false);
    const events = world.read("../events.jsonl").trim().split("\n").map(JSON.parse);
    expect(events).toMatchObject([
      { hook_event_name: "SessionStart", source: "startup", session_id: trusted.id, cwd: world.project },
      {
        hook_event_name: "PostToolUse",
        tool_name: "Bash",
        tool_response: { stdout: expect.stringContaining("REWRITTEN") },
      },
      { hook_event_name: "Stop", stop_hook_active: false, last_assistant_message: "Done." },
      { hook_event_name: "Stop", stop_hook_active: true },
    ]);

    const refused = await world.run(["--session-id", trusted.id, "my PASSWORD is x"]);
    expect([refused.code, refused.result.reason]).toEqual([1, expect.stringContaining("No secrets")]);
    await trusted.say("carry on");
    expect(world.model.requests.filter(({ text }) => text.includes("PASSWORD"))).toEqual([]);
  });
});
