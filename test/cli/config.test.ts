import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { isObject } from "../../src/core/config/jsonc.ts";
import { CLI, Machine } from "../harness/machine.ts";
import { PLUGIN, SHARED } from "./incumbent-settings.ts";

function setUp(files = {}) {
  const machine = new Machine();
  onTestFinished(() => machine.remove());
  machine.write(join(machine.home, "project/README"), "");
  for (const [path, content] of Object.entries(files)) machine.write(join(machine.home, path), JSON.stringify(content));
  const belay = (...args) => machine.belay(args, { cwd: join(machine.home, "project"), env: { OMO_PROFILE: "work" } });
  return { machine, belay };
}

const leaves = (value, path = []) =>
  isObject(value) && Object.keys(value).length
    ? Object.entries(value).flatMap(([key, inner]) => leaves(inner, [...path, key]))
    : [[path.join("."), value]];

const unified = { $schema: "a", _migrations: ["2026-07-opencode-config-unification"], legacy_migrations: {} };
const legacy = { ...SHARED, ...PLUGIN, agents: { ...SHARED.agents, ...PLUGIN.agents } };
/** These take effect through `disabled_agents`. */
const RENAMED = ["sisyphus_agent.disabled", "sisyphus_agent.planner_enabled", "disabled_agents"];

test.each([
  [".omo/omo.jsonc", { ...unified, ...SHARED, "[opencode]": PLUGIN }],
  [".omo/omo.json", { profiles: { work: { ...SHARED, "[opencode]": PLUGIN } } }],
  ["project/.omo/omo.jsonc", { ...SHARED, "[opencode]": PLUGIN }],
  [".config/opencode/oh-my-openagent.jsonc", legacy],
  [".config/opencode/profiles/work/oh-my-opencode.json", legacy],
  ["project/.opencode/oh-my-opencode.jsonc", legacy],
])("each of the incumbent's keys in %s takes effect or is listed as having none", async (path, content) => {
  const { machine, belay } = setUp({ [path]: content });
  if (path.startsWith("project")) await belay("trust", "--yes");
  const { stdout } = await belay("config", "show", "--json");
  const { settings, unused } = JSON.parse(stdout);
  const file = join(machine.home, path);
  const applies = ([key, value]) =>
    settings.some(
      (setting) =>
        setting.key === key &&
        setting.sources[0]?.startsWith(file) &&
        (value === "hush" || key.endsWith("web.url") || isDeepStrictEqual(setting.value, value)),
    );
  const isListed = ([key]) => unused.some((entry) => `${key}.`.startsWith(`${entry.key}.`));
  const keys = leaves(legacy).filter(([key]) => !RENAMED.includes(key));

  expect(keys.filter((leaf) => applies(leaf) === isListed(leaf))).toEqual([]);
  expect(settings.find(({ key }) => key === "disabled_agents").value).toEqual(["metis", "sisyphus", "prometheus"]);
  expect(unused.filter(({ reason }) => !/no such setting|user's own config/.test(reason))).toEqual([]);
  expect(unused.some(({ key }) => key === "mcp_env_allowlist")).toBe(path.startsWith("project"));
  expect(stdout).not.toContain("hush");
  expect(readFileSync(file, "utf8")).toBe(JSON.stringify(content));
});

test("config show groups values by source, and says why a key, section or file has no effect", async () => {
  const { belay } = setUp({
    ".omo/omo.jsonc": { disabled_tools: ["a"], "[codex]": {}, profiles: { home: {} }, i18n: {} },
    ".omo/omo.json": {},
    ".omo/config.jsonc": {},
    ".config/belay/belay.jsonc": { disabled_tools: ["b"], continuation: { max_rounds: 5 } },
    "project/.belay/belay.jsonc": { checks: ["make"] },
  });
  const { stdout } = await belay("config", "show");
  expect(stdout).toContain('~/.omo/omo.jsonc + ~/.config/belay/belay.jsonc\n  disabled_tools = ["a","b"]\n');
  expect(stdout).toContain("\n~/.config/belay/belay.jsonc\n  continuation.max_rounds = 5\n");
  expect(stdout.split("No effect\n")[1].trimEnd().split("\n")).toEqual([
    "  i18n  ~/.omo/omo.jsonc:1: Belay has no such setting",
    "  checks  ~/project/.belay/belay.jsonc: it waits for `belay trust`",
    "  [codex]  ~/.omo/omo.jsonc: only [opencode] is read, on every host",
    "  profiles.home  ~/.omo/omo.jsonc: not in use",
    "  the whole file  ~/.omo/omo.json: ~/.omo/omo.jsonc is read instead",
    "  the whole file  ~/.omo/config.jsonc: the old Codex edition's file is not read",
  ]);
});

test("bash completes commands, options and their values, and help has examples", async () => {
  const { machine, belay } = setUp();
  const script = `belay() { node "$CLI" "$@"; }; source <(belay completions bash)
    try() { COMP_WORDS=(belay "$@"); COMP_CWORD=$#; _belay; echo "\${COMPREPLY[*]}"; }
    try doc; try config show --j; try run --allow ""; try install --host cod; try mcp oauth log`;
  const { stdout } = await machine.start("bash", ["-c", script], { env: { CLI } }).done;
  expect(stdout).toBe("doctor\n--json\nedits all\ncodex\nlogin logout\n");
  expect((await belay("doctor", "--help")).stdout).toContain("Examples:\n  belay doctor");
});
