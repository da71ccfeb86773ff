import { expect, test } from "vitest";
import { tempProject } from "../../../test/harness/in-process/index.ts";
import { modelName, parseModel } from "../../core/session.ts";
import { agents } from "../agents/index.ts";
import { keywords } from "../keywords/index.ts";
import { categories, describeCategories, modelChoices, models } from "./index.ts";

const OPUS = "anthropic/claude-opus-5";
const HAIKU = "anthropic/claude-haiku-4-5";
const SONNET = "anthropic/claude-sonnet-5";
const SOL = "openai/gpt-5.6-sol";
const shown = (model) => modelName(model) + (model.variant ? `:${model.variant}` : "");

/** Belay on a host that offers these models, the first by default. An entry is a name, or a name and its traits. */
function team(offered, settings = {}, { configured = false, hostModels = {} } = {}) {
  const project = tempProject({ "~/.config/belay/belay.jsonc": settings });
  const list = offered.map((entry) => {
    const [name, traits] = [entry].flat();
    return { ...parseModel(name), variants: [], temperature: true, maxOutput: 8000, ...traits };
  });
  const { belay, session, notices } = project.open([agents, models, keywords], {
    models: async () => ({ models: list, default: parseModel(modelName(list[0])), configured }),
    agents: async () =>
      belay.kit.agents.map((agent) => ({ ...agent, model: parseModel(hostModels[agent.name] ?? "") ?? agent.model })),
  });
  expect(belay.config.problems).toEqual([]);
  const choices = (need) => modelChoices(belay, { session, ...need });
  return {
    belay,
    session,
    notices,
    choices,
    chain: async (need) => (await choices(need)).map(({ model, source }) => `${shown(model)} ${source}`),
    first: async (need) => shown((await choices(need))[0].model),
    /** The model that a prompt goes to. */
    async route(agent, named?, text = "hi") {
      session.agent = agent;
      await belay.onRoute(session, text, named && parseModel(named));
      return shown(session.model);
    },
    profile: (name) => belay.kit.commands.find((command) => command.name === "profile").run(session, name),
  };
}

const task = (category) => ({ agent: "sisyphus-junior", category });

test("the six steps come in order, each with its source", async () => {
  const names = ["default", "pick", "own", "kind", "spare", "claude-opus-5"].map((id) => `p/${id}`);
  const { route, chain, choices } = team(names, {
    agents: { sisyphus: { model: "p/own", category: "writing", fallback_models: "p/spare" } },
    categories: { writing: { model: "p/kind" } },
  });
  expect(await route("sisyphus", "p/pick")).toBe("p/pick");
  expect((await chain({ agent: "sisyphus" })).slice(0, 5)).toEqual([
    "p/pick pick",
    "p/own agent",
    "p/kind category",
    "p/spare fallback",
    "p/claude-opus-5 built-in",
  ]);
  expect((await choices({ agent: "sisyphus" }))[1].why).toBe("agents.sisyphus.model");
  expect(await chain({ agent: "oracle" })).toEqual(["p/claude-opus-5 built-in", "p/pick host-default"]);
});

test("the host's configured model outranks the chain for primary agents alone, and yields to an agent's own", async () => {
  const settings = { agents: { atlas: { model: SOL }, sisyphus: { fallback_models: [SOL] } } };
  const { route, chain, first } = team([HAIKU, OPUS, SOL], settings, { configured: true });
  expect(await route("atlas")).toBe(SOL);
  expect(await route("sisyphus")).toBe(HAIKU);
  expect(await chain({ agent: "sisyphus" })).toEqual([`${HAIKU} host-config`, `${SOL} fallback`, `${OPUS} built-in`]);
  expect(await first({ agent: "metis" })).toBe(OPUS);
  expect(await team([HAIKU, OPUS]).route("sisyphus")).toBe(OPUS);
});

test("an agent's model in the host's config is used, and a category's beats the junior's", async () => {
  const settings = { agents: { "sisyphus-junior": { model: SONNET } }, categories: { quick: { model: HAIKU } } };
  const { first } = team([OPUS, SONNET, HAIKU], settings, { hostModels: { explore: SONNET } });
  expect([await first({ agent: "explore" }), await first(task("quick")), await first(task("writing"))]).toEqual([
    SONNET,
    HAIKU,
    SONNET,
  ]);
});

test.each([
  "claude-haiku-4-5-20251001",
  "claude-haiku-4.5",
  "anthropic/claude-haiku-4.5",
  "Claude-4.5-Haiku",
  "us.anthropic.claude-haiku-4-5-20251001-v1:0",
  "claude-haiku-4-5@20251001",
  "claude-haiku-4-5-latest",
  "gpt-5.4-nano-2026-03-17",
  "MiniMax-M2.7",
  "minimax-m2p7",
  "qwen3.7-plus-preview",
])("%s is a model of the chain", async (id) => {
  expect(await team(["p/other", `p/${id}`]).first({ agent: "explore" })).toBe(`p/${id}`);
});

test.each([
  "claude-haiku-4",
  "claude-haiku-4-6",
  "claude-haiku-5-4",
  "claude-haiku-4-5-1",
  "claude-sonnet-4-5",
  "gpt-5.4",
  "gpt-5.4-mini",
  "gpt-5.6-luna",
  "gpt-54-nano",
  "minimax-m3-free",
  "deepseek-v4-pro",
])("%s is another version or tier", async (id) => {
  expect(await team(["p/other", `p/${id}`]).first({ agent: "explore" })).toBe("p/other");
});

test("the undated id is preferred, then the newest", async () => {
  const dated = [`${HAIKU}-20250101`, `${HAIKU}-20251001`];
  expect(await team([OPUS, ...dated]).first({ agent: "explore" })).toBe(dated[1]);
  expect(await team([OPUS, ...dated, HAIKU]).first({ agent: "explore" })).toBe(HAIKU);
});

test("a local model keeps the whole team on its provider, however it was chosen", async () => {
  const local = ["ollama/qwen3:8b", { local: true }];
  const viaHost = team([local, OPUS, SOL, HAIKU]);
  const viaPick = team([OPUS, local, SOL, HAIKU]);
  const viaAgent = team([OPUS, local, SOL, HAIKU], { agents: { sisyphus: { model: local[0] } } });
  await viaHost.route("sisyphus");
  await viaPick.route("sisyphus", local[0]);
  expect(await viaAgent.route("atlas")).toBe(local[0]);
  for (const { belay, choices } of [viaHost, viaPick, viaAgent]) {
    const needs = [
      ...belay.kit.agents.filter(({ mode }) => mode === "subagent").map(({ name }) => ({ agent: name })),
      ...categories(belay).flatMap(({ name }) => (name === "deep" ? [] : task(name))),
    ];
    expect(needs).toHaveLength(14);
    for (const need of needs) expect((await choices(need)).map(({ model }) => shown(model))).toEqual([local[0]]);
  }
});

test("the keyless provider is used only by those who chose it", async () => {
  const free = [
    ["opencode/big-pickle", { keyless: true }],
    ["opencode/minimax-m3", { keyless: true }],
  ];
  const passive = team([...free, HAIKU, OPUS]);
  expect(await passive.route("sisyphus")).toBe(OPUS);
  expect(await passive.chain({ agent: "sisyphus" })).toEqual([`${OPUS} built-in`]);
  expect(await passive.chain({ agent: "explore" })).toEqual([`${HAIKU} built-in`, `${OPUS} host-default`]);
  expect(await team([...free, HAIKU], {}, { configured: true }).first({ agent: "explore" })).toBe(free[1][0]);
});

test("a named model is used as it is, and is followed only by providers listed for it", async () => {
  const offered = [OPUS, SOL, "acme/x1", "acme/glm-5.2"];
  const { chain } = team(offered, {
    agents: { oracle: { model: "acme/x1" }, momus: { models: ["acme/x1", SOL] } },
    categories: { deep: { model: "acme/x1" } },
  });
  expect(await chain({ agent: "oracle" })).toEqual(["acme/x1 agent", "acme/glm-5.2 built-in"]);
  expect(await chain({ agent: "momus" })).toEqual(["acme/x1 agent", `${SOL} fallback`, "acme/glm-5.2 built-in"]);
  expect(await chain(task("deep"))).toEqual(["acme/x1 category"]);
});

test("a named model that the host lacks stays first, and the user is told", async () => {
  const { chain, notices } = team([OPUS, "acme/x1"], { agents: { oracle: { model: "acme/x2" } } });
  expect(await chain({ agent: "oracle" })).toEqual(["acme/x2 agent"]);
  expect(notices).toEqual(['The host does not offer acme/x2 (agents.oracle.model). Did you mean "acme/x1"?']);
});

test("requirements withdraw a category, and a primary agent says that it runs on the default", async () => {
  const { belay, choices, route, notices } = team(["acme/x1", "acme/gpt-5.5"]);
  expect(await route("sisyphus")).toBe("acme/x1");
  expect(notices).toEqual([]);
  await expect(choices(task("deep"))).rejects.toThrow("needs gpt-5.6-sol");
  expect(belay.kit.toolDescription("task", describeCategories(belay))).toMatch(
    /^Categories: quick [^)]+\), ultrabrain/,
  );
  expect(await route("hephaestus")).toBe("acme/x1");
  expect(notices[0]).toMatch(/^hephaestus needs one of the providers openai.*so it runs on the host's default/);
  expect(await team([OPUS, SOL]).first(task("deep"))).toBe(SOL);
});

test.each([
  ["p/m:max", ["low", "high"], "p/m:high"],
  ["p/m(medium)", ["low", "medium"], "p/m:medium"],
  ["p/m HIGH", ["high", "max"], "p/m:high"],
  ["p/m:low", ["none", "high"], "p/m"],
  ["p/m:off", ["none", "high"], "p/m:none"],
  ["p/m#turbo", ["turbo"], "p/m:turbo"],
  ["p/m:high", [], "p/m"],
])("%s on a model with %j is %s", async (model, variants, expected) => {
  expect(await team([["p/m", { variants }]], { agents: { oracle: { model } } }).first({ agent: "oracle" })).toBe(
    expected,
  );
});

test("settings that a model lacks are lowered or dropped, and aliases carry theirs", async () => {
  const tuning = { temperature: 0.2, maxTokens: 9000, textVerbosity: "low", thinking: { type: "adaptive" } };
  const { choices } = team(
    [
      [OPUS, { variants: ["high"] }],
      [SOL, { temperature: false, maxOutput: 64_000 }],
    ],
    {
      models: { smart: { model: OPUS, reasoning: "max" } },
      agents: { oracle: { model: "smart", fallback_models: [{ model: SOL, max_tokens: 10_000 }], ...tuning } },
    },
  );
  const [opus, sol] = await choices({ agent: "oracle" });
  expect(shown(opus.model)).toBe(`${OPUS}:high`);
  expect(opus.settings).toEqual({ temperature: 0.2, maxTokens: 8000, options: { thinking: { type: "adaptive" } } });
  expect(sol.settings).toEqual({ maxTokens: 10_000, options: { textVerbosity: "low" } });
});

test("a profile switches every model at once, over the model that the UI still shows", async () => {
  const { route, first, profile } = team([OPUS, SONNET, HAIKU, SOL], {
    agents: { oracle: { model: SOL } },
    model_profiles: { cheap: { model: HAIKU, agents: { sisyphus: SONNET } }, claude: { providers: ["anthropic"] } },
  });
  expect(await route("sisyphus", OPUS)).toBe(OPUS);
  expect((await profile("chep")).notice).toContain('Did you mean "cheap"?');
  await profile("cheap");
  expect([await route("sisyphus", OPUS), await first({ agent: "oracle" }), await first(task("deep"))]).toEqual([
    SONNET,
    HAIKU,
    HAIKU,
  ]);
  expect(await route("sisyphus", SOL)).toBe(SOL);
  await profile("claude");
  expect(await first({ agent: "momus" })).toBe(OPUS);
  await profile("none");
  expect(await first({ agent: "momus" })).toBe(SOL);
});

test("an ultrawork model serves only the prompts that say so", async () => {
  const { route } = team([SONNET, OPUS], { agents: { sisyphus: { ultrawork: { model: OPUS } } } });
  expect([await route("sisyphus", SONNET, "ulw fix it"), await route("sisyphus")]).toEqual([OPUS, SONNET]);
});

test("the user's categories join the built-in ones", async () => {
  const { belay, first } = team([OPUS, SOL], {
    disabled_providers: ["openai"],
    categories: { sql: { description: "queries", prompt_append: "Use indexes." }, artistry: { disable: true } },
  });
  expect(categories(belay).at(-1)).toEqual({ name: "sql", description: "queries", prompt: "Use indexes." });
  expect(describeCategories(belay)).not.toContain("artistry");
  expect([await first(task("sql")), await first(task("ultrabrain"))]).toEqual([OPUS, OPUS]);
});

test("a worker's model is not looked for in this host, and its category needs none here", async () => {
  const { first, notices } = team([OPUS], {
    agents: { oracle: { host: "pi", model: "theirs/large" } },
    categories: { deep: { host: "codex" } },
  });
  expect([await first({ agent: "oracle" }), await first(task("deep")), notices]).toEqual([OPUS, OPUS, []]);
});
