import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import manifest from "../../../package.json" with { type: "json" };
import { openCodeConfigFolder } from "../../core/config/sources.ts";
import { readText } from "../../core/system/files.ts";
import type { ConfigFile, Entry } from "./config-file.ts";

const BELAY_SPEC = /(?:^|\/)belay-harness(?:@.*|\/)?$/;
const INCUMBENT_SPEC = /(?:^|\/)oh-my-open(?:agent|code)(?:[@/]|$)/;

const inUserFolder = (...names: string[]): string[] =>
  names.map((name) => join(openCodeConfigFolder(), name)).filter(existsSync);

/** Strongest first: the host takes `plugin` from the first of these that has it. */
export const mainFiles = (): string[] => inUserFolder("opencode.jsonc", "opencode.json", "config.json");

/** Where OpenCode 1 finds the sidebar. OpenCode 2 needs no second entry. */
export const tuiFiles = (): string[] => inUserFolder("tui.jsonc", "tui.json");

/** The folder or file that an entry names, unless it names a package. */
export function pathOf({ file }: ConfigFile, { spec }: Entry): string | undefined {
  const text = Buffer.from(spec.value, "latin1").toString();
  if (text.startsWith("file:///")) return resolve(fileURLToPath(text));
  return /^[./]/.test(text) ? resolve(dirname(file), text) : undefined;
}

/** The entries of any copy of Belay. `written` is the spec of the last install, whose folder may be gone. */
export function belayEntries(config: ConfigFile, written?: string): Entry[] {
  return config.entries.filter((entry) => {
    if (entry.spec.value === written || BELAY_SPEC.test(entry.spec.value)) return true;
    const folder = pathOf(config, entry)?.replace(/\/dist\/(opencode|tui)\.js$/, "");
    return folder && new RegExp(`"name":\\s*"${manifest.name}"`).test(readText(join(folder, "package.json")) ?? "");
  });
}

export const incumbentEntries = (config: ConfigFile): Entry[] =>
  config.entries.filter(({ spec }) => INCUMBENT_SPEC.test(spec.value));
