import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { writeFileSync } from "atomically";
import manifest from "../../../package.json" with { type: "json" };
import { packageRoot, stateFolder } from "../../core/system/paths.ts";

export const HOOK_TOOL = "hook";
export const PLUGIN_ID = "belay@belay";
export const ABOUT = { name: "belay", version: manifest.version, description: manifest.description };
/** A hook that runs out of time counts as consent, so none that runs checks may. */
export const DAY_SECONDS = 86_400;

const COMMON = ["hook_event_name", "session_id", "cwd", "transcript_path", "permission_mode"];
const TOOL = ["tool_name", "tool_input", "tool_use_id"];

/** The events that both hosts have, each with the fields to pass on. */
export const SHARED_EVENTS = {
  SessionStart: [],
  UserPromptSubmit: ["prompt"],
  PreToolUse: TOOL,
  PermissionRequest: ["tool_name", "tool_input"],
  PostToolUse: [...TOOL, "tool_response"],
  Stop: ["last_assistant_message"],
  SubagentStart: ["agent_id", "agent_type"],
  SubagentStop: ["agent_id", "agent_type", "last_assistant_message"],
};

/** The name of an agent without the prefix that a host gives those of the plugin. */
export const ownName = (name: string): string => name.replace(/^belay:/, "");

/** Files by path: text, or a value to write as JSON. */
export type Files = Record<string, string | object>;

/** The local marketplace that both hosts install from. Its one plugin holds a manifest and a folder for each. */
export const marketFolder = (): string => join(stateFolder(), "marketplace");

export const serverCommand = (host: string): { command: string; args: string[] } => ({
  command: process.execPath,
  args: [join(packageRoot(), "dist", "hooks.js"), host],
});

/** A hooks file that sends each event to Belay's running server. `handlers` gives what else each hook needs. */
export function hooksFile(
  events: Record<string, string[]>,
  everywhere: string[],
  handlers: (event: string, input: object) => object[],
): object {
  const groups = Object.entries(events).map(([event, own]) => {
    const input = Object.fromEntries([...COMMON, ...everywhere, ...own].map((field) => [field, `\${${field}}`]));
    const hook = { type: "mcp_tool", tool: HOOK_TOOL, input, timeout: DAY_SECONDS };
    const hooks = handlers(event, input).map((more) => ({ ...hook, ...more }));
    return [event, [{ ...(event === "SessionStart" && { matcher: "compact" }), hooks }]];
  });
  return { hooks: Object.fromEntries(groups) };
}

export function markdown(frontMatter: Record<string, unknown>, body: string): string {
  const fields = Object.entries(frontMatter).filter(([, value]) => value !== undefined);
  return `---\n${fields.map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`).join("")}---\n${body}`;
}

export const fileText = (content: Files[string]): string =>
  typeof content === "string" ? content : JSON.stringify(content, null, 2);

export function writeFiles(folder: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) writeFileSync(join(folder, path), fileText(content));
}

export const hasPlugin = (host: string): boolean => existsSync(join(marketFolder(), "belay", host));

/** Replaces one host's part of the plugin. */
export function writePlugin(host: string, files: Files): void {
  removePlugin(host);
  const plugins = [{ name: "belay", source: "./belay" }];
  writeFiles(marketFolder(), {
    ".claude-plugin/marketplace.json": { name: "belay", owner: { name: "Belay" }, plugins },
  });
  writeFiles(join(marketFolder(), "belay"), files);
}

export function removePlugin(host: string): void {
  const plugin = join(marketFolder(), "belay");
  for (const part of [host, `.${host}-plugin`]) rmSync(join(plugin, part), { recursive: true, force: true });
  if (!["codex", "claude"].some(hasPlugin)) rmSync(marketFolder(), { recursive: true, force: true });
}

/** Uninstalls from a host whose program is gone, and so cannot edit its own settings. */
export function removeWithoutHost(host: string): string {
  if (!hasPlugin(host)) return `Belay is not in ${host}.`;
  removePlugin(host);
  return `Removed Belay's files. There is no \`${host}\` on PATH, so its settings still list the plugin ${PLUGIN_ID}.`;
}
