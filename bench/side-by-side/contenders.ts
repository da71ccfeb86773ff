import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { packageRoot } from "../../src/core/system/paths.ts";
import { pluginSpec } from "../../src/hosts/opencode/server.ts";
import { CLI } from "../../test/harness/machine.ts";
import { viaGateway } from "../../test/harness/replies/calls.ts";

export const PEERS = join(packageRoot(), "pinned", "peers");
export const STALL_LIMIT_MS = 10_000;

const peer = (name) => pathToFileURL(join(PEERS, "node_modules", name, "dist", "index.js")).href;
const withFallback = {
  agents: { sisyphus: { model: "mock/m", fallback_models: ["mock/backup"] } },
  runtime_fallback: { enabled: true, cooldown_seconds: 0, timeout_seconds: STALL_LIMIT_MS / 1000 },
};
const withTeams = { team_mode: { enabled: true }, categories: { quick: { model: "mock/m" } } };

/** The host's own tools and `run`. Its background tasks are an experiment that has to be switched on. */
const likeHost = {
  env: (settings) => (settings === "default" ? {} : { OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS: "1" }),
  files: () => ({}),
  run: ["opencode", "run"],
  background: { background: true },
};

/**
 * `files` gives the config files for one of the settings: "default", "best", or "teams", which adds the long tool
 * lists that only some rows need. `anchor` matches a line that `read` shows, as its anchor and its text.
 */
export const CONTENDERS = [
  { ...likeHost, name: "bare host", plugins: [] },
  {
    name: "oh-my-openagent",
    package: "oh-my-openagent",
    plugins: [peer("oh-my-openagent")],
    env: () => ({}),
    files: (settings) => ({
      ".omo/omo.jsonc": {
        _migrations: ["2026-08-reasoning-unification"],
        "[opencode]": {
          disabled_mcps: ["websearch", "context7", "grep_app"],
          disabled_hooks: ["auto-update-checker"],
          ...(settings !== "default" && { hashline_edit: true, ...withFallback }),
          ...(settings === "teams" && { ...withTeams, goal: { enabled: true } }),
        },
      },
    }),
    run: [join(PEERS, "node_modules", ".bin", "oh-my-openagent"), "run"],
    background: { run_in_background: true, load_skills: [] },
    goalCalls: (objective) => [
      { tool: "create_goal", args: { objective } },
      { tool: "update_goal", args: { status: "complete" } },
    ],
    fetchResult: (notice) => ({ tool: "background_output", args: { task_id: /bg_\w+/.exec(notice)?.[0] } }),
    anchor: /^(\d+#[A-Z]{2})\|(.*)$/gm,
  },
  {
    ...likeHost,
    name: "oh-my-opencode-slim",
    package: "oh-my-opencode-slim",
    plugins: [peer("oh-my-opencode-slim")],
    explorer: "explorer",
  },
  {
    name: "Belay",
    isBelay: true,
    plugins: [pluginSpec()],
    env: () => ({}),
    files: (settings) => ({
      ".config/belay/belay.jsonc": {
        ...(settings !== "default" && withFallback),
        ...(settings === "teams" && withTeams),
      },
    }),
    run: [process.execPath, CLI, "run"],
    background: { run_in_background: true },
    goalCalls: (objective, command) => [
      viaGateway("create_goal", { objective, criteria: [{ description: objective, command }] }),
    ],
    anchor: /^(\d+[a-z]{2,}) (.*)$/gm,
  },
];

export const inBackground = ({ background, explorer = "explore" }, child, more = {}) => ({
  tool: "task",
  args: { description: "Side job", prompt: child.tag, subagent_type: explorer, ...background, ...more },
});

/** The call that replaces the line `old` with `lines`, by its anchor in `shown` if the contender has anchors. */
export function replaceLine({ anchor }, shown, filePath, old, lines) {
  if (!anchor) return { tool: "edit", args: { filePath, oldString: old, newString: lines.join("\n") } };
  const pos = [...shown.matchAll(anchor)].find((row) => row[2] === old)?.[1];
  if (!pos) throw new Error(`No anchor was shown for "${old}".`);
  return { tool: "edit", args: { filePath, edits: [{ op: "replace", pos, lines }] } };
}
