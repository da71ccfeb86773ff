import { existsSync, readdirSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { readText } from "../../core/system/files.ts";
import type { Checkup, CheckupOptions, InstallOptions, Preview } from "../driver.ts";
import { checkPlugin } from "../hooks/doctor.ts";
import { partsFor, type SubAgent } from "../hooks/parts.ts";
import { marketFolder, PLUGIN_ID, removePlugin, removeWithoutHost, writeFiles, writePlugin } from "../hooks/plugin.ts";
import { ask, findProgram, requireProgram } from "../shared/program.ts";
import { AppServer } from "./app-server.ts";
import { codexDialect, codexHome } from "./dialect.ts";
import { pluginFiles } from "./plugin.ts";

const INCUMBENT_ID = "omo@sisyphuslabs";
const HOW_TO_TRUST = "Approve them under /hooks in Codex, or run `belay install --host codex --trust-hooks`.";
const ROLE_MARK = "# Written by `belay install`, which replaces it. Remove this line to keep your changes.\n";

const configFile = (): string => join(codexHome(), "config.toml");
const rolesFolder = (): string => join(codexHome(), "agents");

/** Codex makes every change to its own config, which keeps the user's comments and quotes each path. */
export async function install({ trustHooks, disableIncumbent }: InstallOptions): Promise<string> {
  requireProgram("codex");
  const parts = await partsFor(codexDialect);
  writePlugin("codex", pluginFiles(parts));
  await ask("codex", "plugin", "marketplace", "add", marketFolder());
  await ask("codex", "plugin", "add", PLUGIN_ID);
  const kept = writeRoles(parts.subAgents);

  const trusted = await withServer(async (server) => {
    const off = { keyPath: `plugins."${INCUMBENT_ID}".enabled`, mergeStrategy: "replace", value: false };
    if (disableIncumbent) await server.call("config/batchWrite", { edits: [off] });
    const hooks = await server.belayHooks(homedir());
    if (!hooks.length) throw new Error("Codex does not list Belay's hooks. Are hooks or plugins switched off in it?");
    if (hooks.every(({ trustStatus }) => trustStatus === "trusted")) return true;
    if (!(await trustHooks())) return false;
    const value = Object.fromEntries(hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]));
    await server.call("config/batchWrite", { edits: [{ keyPath: "hooks.state", mergeStrategy: "upsert", value }] });
    return true;
  });
  return [
    `Added Belay to Codex in ${codexHome()}.`,
    ...(disableIncumbent ? ["Switched off oh-my-openagent. /plugins in Codex switches it on again."] : []),
    ...kept.map((file) => `Kept your own ${file}.`),
    trusted ? "Its hooks are trusted." : `Belay does nothing until its hooks are trusted. ${HOW_TO_TRUST}`,
  ].join("\n");
}

export async function uninstall(): Promise<string> {
  writeRoles([]);
  if (!findProgram("codex")) return removeWithoutHost("codex");
  const had = await withServer(async (server) => {
    type Config = { hooks?: { state?: object }; plugins?: object; marketplaces?: object };
    const { config } = await server.call<{ config: Config }>("config/read", {});
    const keys = Object.keys(config.hooks?.state ?? {});
    const own = keys.filter((key) => key.startsWith(`${PLUGIN_ID}:`));
    const paths = own.length === keys.length ? ["hooks.state"] : own.map((key) => `hooks.state.${JSON.stringify(key)}`);
    const edits = paths.map((keyPath) => ({ keyPath, mergeStrategy: "replace", value: null }));
    if (own.length) await server.call("config/batchWrite", { edits });
    return { plugin: PLUGIN_ID in (config.plugins ?? {}), market: "belay" in (config.marketplaces ?? {}) };
  });
  if (had.plugin) await ask("codex", "plugin", "remove", PLUGIN_ID);
  if (had.market) await ask("codex", "plugin", "marketplace", "remove", "belay");
  removePlugin("codex");
  return had.plugin || had.market ? "Removed Belay from Codex." : "Belay is not in Codex.";
}

/** Codex skips hooks that are not trusted, and says nothing. */
export async function requireHooks(server: AppServer, directory: string): Promise<void> {
  const hooks = await server.belayHooks(directory);
  if (!hooks.length) throw new Error("Belay is not in Codex. Run `belay install --host codex`.");
  if (hooks.some(({ trustStatus, enabled }) => trustStatus !== "trusted" || !enabled)) {
    throw new Error(`Belay's hooks are not trusted in Codex, or are switched off. ${HOW_TO_TRUST}`);
  }
}

async function withServer<Result>(use: (server: AppServer) => Promise<Result>): Promise<Result> {
  const server = await AppServer.start({ cwd: homedir() });
  return use(server).finally(server.stop);
}

/** Codex takes no agents from a plugin. Gives the files that were left alone because the user wrote them. */
function writeRoles(agents: SubAgent[]): string[] {
  const folder = rolesFolder();
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    if (name.endsWith(".toml") && readText(join(folder, name))?.startsWith(ROLE_MARK)) rmSync(join(folder, name));
  }
  return agents.flatMap(({ name, description, prompt, model }) => {
    const file = `${encodeURIComponent(name)}.toml`;
    if (existsSync(join(folder, file))) return join(folder, file);
    // A JSON string is a TOML string.
    const lines = Object.entries({ name, description, developer_instructions: prompt, ...(model && { model }) }) //
      .map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`);
    writeFiles(folder, { [file]: ROLE_MARK + lines.join("") });
    return [];
  });
}

function incumbent(): string | undefined {
  const table = new RegExp(`^\\[plugins\\.["']${INCUMBENT_ID}["']\\][^[]*`, "m").exec(readText(configFile()) ?? "");
  return table && !/^\s*enabled\s*=\s*false/m.test(table[0]) ? configFile() : undefined;
}

export const preview = (): Preview => ({
  changes: [
    `Write the plugin to ${marketFolder()}, and its agents to ${rolesFolder()}`,
    `Have Codex add it to ${configFile()}`,
  ],
  incumbent: incumbent(),
});

export async function doctor({ load }: CheckupOptions): Promise<Checkup> {
  const loadTest = (): Promise<void> => withServer((server) => requireHooks(server, homedir()));
  const checkup = await checkPlugin("codex", pluginFiles(await partsFor(codexDialect)), load ? loadTest : undefined);
  if (checkup.listed && incumbent()) {
    checkup.findings.push({
      problem: `${configFile()} loads oh-my-openagent too, and two harnesses must not drive one session.`,
      fix: "Run `belay install --host codex --disable-incumbent`.",
    });
  }
  return checkup;
}
