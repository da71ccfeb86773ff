import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Command } from "commander";
import type { Config } from "../core/config/config.ts";
import { isObject, parseJsonc } from "../core/config/jsonc.ts";
import { valueAt } from "../core/config/prune.ts";
import type { Source } from "../core/config/sources.ts";
import type { Line } from "../core/feature.ts";
import { muted, plain, strong } from "../core/lines.ts";
import { Project } from "../core/project.ts";
import { readText } from "../core/system/files.ts";
import { clip, printable } from "../core/util/text.ts";
import { features } from "../features/index.ts";
import { requireDirectory } from "./open-project.ts";
import { examples, inProject } from "./options.ts";
import { paint } from "./paint.ts";

const SECRET =
  /(token|secret|password|key|credentials?|authorization)$|(^|\.)(headers|env)\.|^openclaw\.gateways\..*\.url$/i;

const USER_ONLY = "mcp_env_allowlist";

interface Setting {
  key: string;
  value: unknown;
  /** The files that give the value; none for a default. */
  sources: string[];
}

/** A key, or with none a whole file, that has no effect. */
interface Unused {
  key?: string;
  source: string;
  reason: string;
}

export default function define(command: Command): void {
  inProject(command.command("show", { isDefault: true }))
    .description("print each setting with its source, and the keys that have no effect")
    .option("--json", "print one JSON object")
    .action(show);
  examples(command, "config show", "config show --json | jq .unused");
}

async function show({ directory, json }: { directory: string; json?: boolean }): Promise<void> {
  requireDirectory(directory);
  const { config } = new Project(directory, features);
  const settings = leaves(config.read({})).map((path) => settingAt(config, path));
  const unused = [...refusedKeys(config), ...unreadSections(config), ...unreadFiles(config)];
  console.log(json ? JSON.stringify({ settings, unused }) : paint(linesOf(settings, unused)));
}

const leaves = (value: unknown, path: string[] = []): string[][] =>
  isObject(value) && Object.keys(value).length
    ? Object.entries(value).flatMap(([key, inner]) => leaves(inner, [...path, key]))
    : [path];

const nameOf = ({ file, at }: Source): string => [file, ...at].join(" ");

function settingAt(config: Config, path: string[]): Setting {
  const key = path.join(".");
  const givers = config.layers.filter(
    ({ source, settings }) => valueAt(settings, path) !== undefined && !(key === USER_ONLY && source.project),
  );
  const value = key === USER_ONLY ? givers.flatMap(({ settings }) => settings[key]) : valueAt(config.read({}), path);
  // A list that is longer than the strongest file's has been added up.
  const strongest = valueAt(givers.at(-1)?.settings, path);
  const addsUp = Array.isArray(value) && Array.isArray(strongest) && value.length > strongest.length;
  return {
    key,
    value: JSON.parse(JSON.stringify(value) ?? "null", (name, inner) =>
      typeof inner === "string" && SECRET.test(name || key) ? "(hidden)" : inner,
    ),
    sources: (addsUp ? givers : givers.slice(-1)).map(({ source }) => nameOf(source)),
  };
}

const refusedKeys = ({ inert, problems, untrusted, layers }: Config): Unused[] => [
  ...layers
    .filter(({ source, settings }) => source.project && USER_ONLY in settings)
    .map(({ source }) => ({ key: USER_ONLY, source: source.file, reason: "only the user's own config sets it" })),
  ...inert.map(({ key, file, line }) => ({ key, source: `${file}:${line}`, reason: "Belay has no such setting" })),
  ...problems.map(({ key, file, line, message }) => ({ key, source: `${file}:${line}`, reason: message })),
  ...untrusted.map(({ kind, file }) => ({ key: kind, source: file, reason: "it waits for `belay trust`" })),
];

/** The sections of the incumbent's files that are for another of its editions, or another profile. */
function unreadSections({ layers }: Config): Unused[] {
  const isRead = (file: string, at: string[]): boolean =>
    layers.some(({ source }) => source.file === file && source.at.join() === at.join());
  return layers.flatMap(({ source: { file, at, incumbent } }) => {
    const section = incumbent && valueAt(parseJsonc(readText(file) ?? "").value, at);
    if (!isObject(section)) return [];
    const editions = Object.keys(section).filter((key) => /^\[\w+\]$/.test(key));
    return [
      ...editions.map((key) => ({ path: [...at.map(String), key], reason: "only [opencode] is read, on every host" })),
      ...Object.keys(section.profiles ?? {}).map((name) => ({ path: ["profiles", name], reason: "not in use" })),
    ].flatMap(({ path, reason }) => (isRead(file, path) ? [] : { key: path.join("."), source: file, reason }));
  });
}

function unreadFiles({ layers }: Config): Unused[] {
  const hidden = [...new Set(layers.map(({ source }) => source.file))].flatMap((file) => {
    const older = file.replace(/oh-my-openagent\.jsonc?$/, "oh-my-opencode.jsonc");
    const rivals = new Set([file, older].flatMap((name) => [name, name.replace(/c$/, "")]));
    return [...rivals].filter((name) => name !== file).map((source) => ({ source, reason: `${file} is read instead` }));
  });
  const codex = { source: join(homedir(), ".omo", "config.jsonc"), reason: "the old Codex edition's file is not read" };
  return [...hidden, codex].filter(({ source }) => existsSync(source));
}

function linesOf(settings: Setting[], unused: Unused[]): Line[] {
  const short = (text: string): string => printable(text.replaceAll(`${homedir()}/`, "~/"));
  const groups = new Map<string, Line[]>([["Defaults", []]]);
  const add = (heading: string, line: Line): void => void groups.set(heading, [...(groups.get(heading) ?? []), line]);
  for (const { key, value, sources } of settings) {
    const shown = clip(JSON.stringify(value), 200);
    add(short(sources.join(" + ")) || "Defaults", [plain(printable(`  ${key} = ${shown}`))]);
  }
  for (const { key, source, reason } of unused) {
    add("No effect", [[printable(`  ${key ?? "the whole file"}`), "busy"], muted(short(`  ${source}: ${reason}`))]);
  }
  return [...groups].flatMap(([heading, lines]) => [[], [strong(heading)], ...lines]).slice(1);
}
