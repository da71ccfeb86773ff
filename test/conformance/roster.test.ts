import { expect } from "vitest";
import { features } from "../../src/features/index.ts";
import { untyped } from "../harness/checks/schemas.ts";
import { FIRST_REQUEST_LIMITS, tokensOf } from "../harness/checks/tokens.ts";
import { startBelay } from "../harness/in-process/index.ts";
import { onEachHost } from "../harness/real-hosts/world.ts";
import { cast, task } from "../harness/replies/children.ts";

const SUBAGENTS = ["sisyphus-junior", "oracle", "librarian", "explore", "multimodal-looker", "metis", "momus"];
const done = { text: "Done." };
const described = ({ body }, name) => body.tools.find((tool) => tool.function.name === name).function.description;

onEachHost((scenario, host) => {
  const agentsOf = async ({ api, v1 }) =>
    v1
      ? api.call("GET", "/agent")
      : (await api.call("GET", "/api/agent")).data.map((agent) => ({ ...agent, name: agent.id }));

  scenario("with no config, the first request is lean and every sub-agent works on the one model", async (world) => {
    const requests = cast(world.model, {
      main: [{ calls: SUBAGENTS.map((name) => task(name, { subagent_type: name })) }, done],
      ...Object.fromEntries(SUBAGENTS.map((name) => [name, [done]])),
    });
    expect((await (await world.chat()).say("hi")).status).toBe("done");
    const [first, second] = requests("main");
    expect(tokensOf(first)).toBeLessThanOrEqual(FIRST_REQUEST_LIMITS[host.name]);
    expect([second.body.tools, second.body.messages[0]]).toEqual([first.body.tools, first.body.messages[0]]);
    expect(first.tools).toEqual(
      expect.arrayContaining([
        "read",
        "edit",
        "write",
        "grep",
        "glob",
        "todowrite",
        "task",
        "belay",
        host.shell("").tool,
      ]),
    );
    expect(described(first, "question")).toMatch(/^Asks the user/);
    if (host.name === "opencode-1") {
      expect(described(first, "bash")).toMatch(
        /OS: linux.*120000 ms.*tmp\/opencode.*only when asked.*never secrets.*force-push/s,
      );
    } else expect(first.text).toMatch(/- tools\.opencode\.worktree_remove\(\{directory, force\?\}\).*confirmed/);

    for (const name of SUBAGENTS) {
      const [request] = requests(name);
      expect(described(first, "task")).toContain(`- ${name}: `);
      expect(request.text.toLowerCase()).toContain(`you are ${name.replace("-", " ")}`);
      expect(tokensOf(request), name).toBeLessThan(16_000 / 3);
      expect(request.tools.includes("write"), name).toBe(name === "sisyphus-junior");
      expect(request.tools.includes("task"), name).toBe(name === "metis" || name === "momus");
      expect(request.tools.includes("belay"), name).toBe(name !== "multimodal-looker");
    }
  });

  scenario("every tool of Belay's has a schema that a strict provider accepts", async (world) => {
    const direct_tools = startBelay(features).belay.kit.toolNames;
    expect(direct_tools).toEqual(expect.arrayContaining(["create_goal", "look_at"]));
    world.configure({ direct_tools: direct_tools.filter((name) => name !== "get_goal"), hashline_edit: true });
    await (await world.chat()).say("hi");
    const { tools, body } = world.model.requests[0];
    expect(tools).toEqual(expect.arrayContaining(["belay", "create_goal", "look_at"]));
    expect(body.tools.flatMap(({ function: { name, parameters } }) => untyped(parameters, name))).toEqual([]);
  });

  scenario.withPi("holds the planner, an adviser and the user's agent beneath them to their roles", async (world) => {
    world.configureHost({
      permission: { edit: "allow", bash: "allow" },
      agent: { helper: { mode: "subagent", description: "The user's helper", prompt: "Help." } },
    });
    const script = {
      tool: "execute",
      args: { code: 'return await tools.opencode.worktree_create({ name: "by-script" })' },
    };
    const attempts = (name) => ({
      calls: [
        host.write(`${name}.txt`, "x"),
        host.shell(`echo x > ${name}.txt`),
        host.shell("git log --format=subject:%s"),
        ...(host.name === "opencode-2" ? [script] : []),
      ],
    });
    const requests = cast(world.model, {
      main: [
        attempts("planner"),
        {
          calls: [
            host.write(".belay/plans/a.md", "- [ ] 1. Step\n"),
            task("adviser", { subagent_type: "explore" }),
            task("own", { subagent_type: "helper" }),
          ],
        },
        done,
      ],
      adviser: [attempts("adviser"), done],
      own: [attempts("own"), done],
    });
    await (await world.chat()).say("plan it", { agent: "prometheus" });
    expect(await world.sh("git status --porcelain -uall | grep -v opencode.json; git worktree list | wc -l")).toBe(
      "?? .belay/plans/a.md\n1\n",
    );
    expect(described(requests("main")[0], "task")).toContain("helper: The user's helper");
    expect(requests("main")[1].news).toMatch(/writes only Markdown plans.*subject:Start/s);
    for (const name of ["adviser", "own"]) expect(requests(name)[1].news).toMatch(/is read-only here.*subject:Start/s);
  });

  scenario("applies overrides, and keeps the host's own agents", async (world) => {
    world.configureHost({ permission: { bash: "allow" } });
    world.configure({
      agent_order: ["atlas", "sisyphus"],
      default_run_agent: "hephaestus",
      disabled_agents: ["explore", "momus"],
      agents: {
        atlas: { prompt_append: "ATLAS-EXTRA", permission: { bash: { "touch *": "deny" } } },
        build: { prompt_append: "BUILD-EXTRA" },
        tester: { description: "Writes tests", prompt: "You test." },
      },
    });
    world.model.script({ calls: [host.shell("touch no"), host.shell("mkdir yes")] }, done);
    const chat = await world.chat();
    await chat.say("hi");
    const { requests } = world.model;
    expect(requests[0].text).toMatch(/^You are Atlas.*ATLAS-EXTRA/s);
    expect([world.exists("no"), world.exists("yes")]).toEqual([false, true]);
    expect(described(requests[0], "task")).toContain("tester: Writes tests");
    const names = (await agentsOf(chat)).map(({ name }) => name);
    expect(names.slice(0, chat.v1 ? 1 : 2)).toEqual(chat.v1 ? ["atlas"] : ["atlas", "sisyphus"]);
    expect(["build", "plan", "explore", "momus"].filter((name) => names.includes(name))).toEqual(["build", "plan"]);
    await chat.say("hi", { agent: "build" });
    expect(requests.at(-1).news).toContain("BUILD-EXTRA");
    await world.run(["hi"]);
    expect(requests.at(-1).text).toMatch(/^You are Hephaestus/);
  });

  scenario("routes each agent and category, switches profile in place, and explains itself", async (world) => {
    const haiku = "claude-haiku-4-5-20251001";
    world.configureHost({}, ["m", "lead", "odd", "cheap", haiku, "claude-opus-5"]);
    world.configure({
      agents: {
        sisyphus: { model: "mock/lead", max_tokens: 123 },
        oracle: { model: "mock/odd" },
        momus: { model: "mock/od" },
      },
      categories: { sql: { model: "mock/odd", max_tokens: 77, prompt_append: "SQL-EXTRA" } },
      model_profiles: { thrifty: { model: "mock/cheap" } },
    });
    const children = [
      task("advice", { subagent_type: "oracle" }),
      task("search", { subagent_type: "explore" }),
      task("sql", { category: "sql" }),
    ];
    const requests = cast(world.model, {
      main: [{ calls: children }, done],
      advice: [done],
      search: [done],
      sql: [done],
    });
    const chat = await world.chat();
    const modelOf = async (options?) => {
      await chat.say("hi", options);
      return requests("main").at(-1).body.model;
    };
    const sent = (role) =>
      requests(role).map(({ body }) => [body.model, body.max_tokens ?? body.max_completion_tokens])[0];
    await chat.say("hi");
    expect(["main", "advice", "search", "sql"].map(sent)).toEqual([
      ["lead", 123],
      ["odd", 8000],
      [haiku, 8000],
      ["odd", 77],
    ]);
    expect(requests("search")[0].text).toContain("Work in steps");
    expect(requests("sql")[0].text).toContain("SQL-EXTRA");
    expect(await modelOf({ agent: "atlas" })).toBe("m");

    const { url } = await world.desk.server();
    const { code, stdout, stderr } = await world.belay(["models", "--attach", url], {
      env: { OPENCODE_SERVER_PASSWORD: "test" },
    });
    expect(stdout).toMatch(/^sisyphus +mock\/lead +agents\.sisyphus\.model/m);
    expect(stdout).toMatch(/^atlas +mock\/m +your model in the host/m);
    expect(stdout).toMatch(
      /^explore +mock\/claude-haiku-4-5-20251001 +the built-in chain of explore; then mock\/lead$/m,
    );
    expect(stdout).toMatch(/^deep +- +not offered/m);
    expect([code, stderr]).toEqual([
      1,
      'The host does not offer mock/od (agents.momus.model). Did you mean "mock/odd"?\n',
    ]);

    await chat.command("profile", "thrifty", { until: "notice" });
    expect(await modelOf({ agent: "sisyphus", model: { provider: "mock", id: "lead" } })).toBe("cheap");
    expect(await modelOf({ agent: "sisyphus", model: { provider: "mock", id: "odd" } })).toBe("odd");
  });

  scenario("uses the built-in chain when the host's config names no model", async (world) => {
    world.configureHost({ model: undefined }, ["m", "claude-opus-5-20260801", "zz"]);
    const chat = await world.chat();
    await chat.say("hi");
    expect(world.model.requests[0].body.model).toBe("claude-opus-5-20260801");
    expect(chat.journal().find(({ type }) => type === "route").data.why).toBe("the built-in chain of sisyphus");
    const { code, stdout } = await world.belay(["models", "--json"]);
    expect([code, JSON.parse(stdout).agents[0]]).toMatchObject([
      0,
      { name: "sisyphus", why: "the built-in chain of sisyphus" },
    ]);
  });
});
