import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { writeFile } from "atomically";
import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import { JsoncError, parseJsonc } from "../../core/config/jsonc.ts";
import { openCodeConfigFolder } from "../../core/config/sources.ts";
import { pluginSpec } from "./server.ts";

/** Strongest first: the host takes `plugin` from the first of these that has it. */
const CONFIG_FILES = ["opencode.jsonc", "opencode.json", "config.json"];
/** Where OpenCode 1 finds the sidebar. OpenCode 2 needs no second entry. */
const TUI_FILES = ["tui.jsonc", "tui.json"];
const MOVED_TO_TUI = ["theme", "keybinds", "tui"];
const BELAY_SPEC = /(?:^|\/)belay-harness(?:@[^/]*|\/)?$/;

interface ConfigFile {
  file: string;
  /** One character for each byte, so that whatever is not touched is written back as it was. */
  text: string;
  root?: Node;
}

export async function install(): Promise<string> {
  const main = readConfigs(CONFIG_FILES);
  // OpenCode 1 moves these keys to tui.json by itself, but only while there is no such file.
  const willMove = main.some(({ root }) => root && MOVED_TO_TUI.some((key) => findNodeAtLocation(root, [key])));
  const edits = [
    configToEdit(main, "opencode.json"),
    configToEdit(readConfigs(TUI_FILES), willMove ? "tui.jsonc" : "tui.json"),
  ].map((config) => ({ ...config, edited: withPlugin(config, pluginSpec()) }));
  const done: string[] = [];
  for (const { file, text, edited } of edits) {
    if (edited !== text) await writeFile(file, Buffer.from(edited, "latin1"));
    done.push(edited === text ? `Belay is already in ${file}.` : `Added Belay to ${file}.`);
  }
  return done.join("\n");
}

const readConfigs = (names: string[]): ConfigFile[] =>
  names
    .map((name) => join(openCodeConfigFolder(), name))
    .filter(existsSync)
    .map(readConfig);

const configToEdit = (configs: ConfigFile[], newName: string): ConfigFile =>
  configs.find(pluginList) ?? configs[0] ?? { file: join(openCodeConfigFolder(), newName), text: "" };

function readConfig(file: string): ConfigFile {
  const text = readFileSync(file, "latin1");
  const withoutBom = text.replace(/^\xEF\xBB\xBF/, "   ");
  try {
    parseJsonc(withoutBom);
  } catch (error) {
    throw error instanceof JsoncError
      ? new Error(`${file}:${error.line}: ${error.message}. Nothing was changed.`)
      : error;
  }
  return { file, text, root: parseTree(withoutBom) };
}

const pluginList = ({ root }: ConfigFile): Node | undefined => root && findNodeAtLocation(root, ["plugin"]);

function withPlugin(config: ConfigFile, spec: string): string {
  const { file, text, root } = config;
  const entry = JSON.stringify(spec);
  const list = pluginList(config);
  if (!root) return `${text}${/[^\n]$/.test(text) ? "\n" : ""}{\n  "plugin": [${entry}]\n}\n`;
  if (!list) return appended(text, root, `"plugin": [${entry}]`);
  if (list.type !== "array") throw new Error(`"plugin" in ${file} is not a list. Nothing was changed.`);
  // An entry is a spec, or a pair of spec and options.
  const specs = (list.children ?? []).map((item) => item.children?.[0] ?? item);
  const existing =
    specs.find(({ value }) => value === spec) ?? specs.find(({ value }) => BELAY_SPEC.test(String(value)));
  if (!existing) return appended(text, list, entry);
  return text.slice(0, existing.offset) + entry + text.slice(existing.offset + existing.length);
}

/** Adds a last item to an object or array as one run of text, laid out like the item before it. */
function appended(text: string, container: Node, item: string): string {
  const last = container.children?.at(-1);
  const at = last ? last.offset + last.length : container.offset + 1;
  const indent = last && /\r?\n[ \t]*$/.exec(text.slice(container.offset, last.offset))?.[0];
  return text.slice(0, at) + (last ? `,${indent ?? " "}` : "") + item + text.slice(at);
}
