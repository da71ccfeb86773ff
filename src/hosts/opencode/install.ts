import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { writeFile } from "atomically";
import { openCodeConfigFolder } from "../../core/config/sources.ts";
import { type Records, Store } from "../../core/store/store.ts";
import { readText, realPath } from "../../core/system/files.ts";
import type { InstallOptions, Preview } from "../driver.ts";
import { lastingRoot } from "../lasting-copy.ts";
import { ConfigFile, endOf } from "./config-file.ts";
import { belayEntries, incumbentEntries, mainFiles, pathOf, tuiFiles } from "./entries.ts";

const MOVED_TO_TUI = ["theme", "keybinds", "tui"];
const SWITCHED_OFF = /\/\* off for Belay: (.*?) \*\//gs;

/** What an install put into a file besides its entry, so that an uninstall takes out no more and no less. */
interface Receipt {
  spec: string;
  madeFile?: boolean;
  /** The text that was added to a file with no object in it. */
  madeObject?: string;
  madeList?: boolean;
}

interface Edit {
  before: ConfigFile;
  after: ConfigFile;
  receipt: Receipt;
}

const receipts = (): Records<Receipt> => new Store().records("opencode-install");

const allFiles = (): string[] => [...mainFiles(), ...tuiFiles()];

const read = (files: string[]): ConfigFile[] => files.map((file) => new ConfigFile(file));

export const ownEntries = (config: ConfigFile): ConfigFile["entries"] =>
  belayEntries(config, receipts().get(config.file)?.spec);

export function hasBelay(): boolean {
  return allFiles().some((file) => {
    try {
      return ownEntries(new ConfigFile(file)).length > 0;
    } catch {
      return /belay/i.test(readText(file) ?? "");
    }
  });
}

export function preview(): Preview {
  return {
    changes: plannedEdits()
      .filter(({ before, after }) => before.text !== after.text)
      .map(({ before: { file }, receipt }) => `${existsSync(file) ? "Edit" : "Create"} ${file}: load ${receipt.spec}`),
    incumbent: read(allFiles()).find((config) => incumbentEntries(config).length)?.file,
  };
}

export async function install({ disableIncumbent }: InstallOptions): Promise<string> {
  const done: string[] = [];
  for (const { before, after, receipt } of plannedEdits()) {
    const changes = after.text !== before.text;
    if (changes) {
      receipts().put(after.file, "", receipt);
      await save(after);
    }
    done.push(changes ? `Added Belay to ${after.file}.` : `Belay is already in ${after.file}.`);
  }
  for (const config of disableIncumbent ? read(allFiles()) : []) {
    if (!incumbentEntries(config).length) continue;
    await save(withoutIncumbent(config));
    done.push(`Switched off oh-my-openagent in ${config.file}.`);
  }
  return done.join("\n");
}

export async function uninstall(): Promise<string> {
  const done: string[] = [];
  for (const before of read(allFiles())) {
    const { file, text } = before;
    const receipt = receipts().get(file);
    const restored = withIncumbent(before);
    const after = withoutBelay(restored, receipt);
    if (after.text === text) continue;
    if (receipt?.madeFile && !after.text) rmSync(realPath(file));
    else await save(after);
    if (receipt) receipts().delete(file);
    if (after.text !== restored.text) done.push(`Removed Belay from ${file}.`);
    if (restored.text !== text) done.push(`Switched oh-my-openagent on again in ${file}.`);
  }
  return done.join("\n") || "Belay is not in OpenCode.";
}

const save = ({ file, text }: ConfigFile): Promise<void> => writeFile(realPath(file), Buffer.from(text, "latin1"));

/** Reads every file before any is written, so that one which does not parse stops the whole install. */
function plannedEdits(): Edit[] {
  const main = read(mainFiles());
  // OpenCode 1 moves these keys to tui.json by itself, but only while there is no such file.
  const willMove = main.some((config) => MOVED_TO_TUI.some((key) => config.at(key)));
  const tui = configToEdit(read(tuiFiles()), willMove ? "tui.jsonc" : "tui.json");
  return [configToEdit(main, "opencode.json"), tui].map(withBelay);
}

const configToEdit = (configs: ConfigFile[], newName: string): ConfigFile =>
  configs.find((config) => config.at("plugin") || ownEntries(config).length) ??
  configs[0] ??
  new ConfigFile(join(openCodeConfigFolder(), newName));

function withBelay(before: ConfigFile): Edit {
  const { file, text, root } = before;
  const spec = pathToFileURL(lastingRoot()).href;
  const entry = JSON.stringify(spec);
  const edit = (after: ConfigFile, made?: object): Edit => ({ before, after, receipt: { ...made, spec } });
  const existing = ownEntries(before);
  if (existing.some((found) => pathOf(before, found) === lastingRoot())) return edit(before);
  if (existing[0]) {
    return edit(before.replace(existing[0].spec.offset, endOf(existing[0].spec), entry), receipts().get(file));
  }
  if (!root) {
    const madeObject = `${/[^\n]$/.test(text) ? "\n" : ""}{\n  "plugin": [${entry}]\n}\n`;
    return edit(new ConfigFile(file, text + madeObject), { madeFile: !existsSync(file), madeObject, madeList: true });
  }
  const list = before.at("plugin");
  if (!list) return edit(before.append(root, `"plugin": [${entry}]`), { madeList: true });
  if (list.type !== "array") throw new Error(`"plugin" in ${file} is not a list.`);
  return edit(before.append(list, entry));
}

function withoutBelay(config: ConfigFile, receipt?: Receipt): ConfigFile {
  const { file, text } = config;
  const [entry] = belayEntries(config, receipt?.spec);
  if (!entry) return config;
  const made = receipt?.madeObject?.replace(/\[".*"\]/, () => `[${JSON.stringify(receipt.spec)}]`);
  if (made && text.endsWith(made)) return new ConfigFile(file, text.slice(0, -made.length));
  const after = config.remove(entry.item);
  const list = after.at("plugin");
  const isBare = list && !after.text.slice(list.offset + 1, endOf(list) - 1).trim();
  return withoutBelay(receipt?.madeList && isBare && list.parent ? after.remove(list.parent) : after, receipt);
}

/** A comment keeps the entry's place and options for the uninstall, and for the user. */
function withoutIncumbent(config: ConfigFile): ConfigFile {
  const item = incumbentEntries(config)[0]?.item;
  if (!item) return config;
  const end = config.pastComma(item);
  const entry = config.text.slice(item.offset, end);
  if (entry.includes("*/")) throw new Error(`Take oh-my-openagent out of ${config.file} by hand: it holds a comment.`);
  return withoutIncumbent(config.replace(item.offset, end, `/* off for Belay: ${entry} */`));
}

/** The comment stays if later edits have left no place for its entry. */
function withIncumbent(config: ConfigFile): ConfigFile {
  try {
    return new ConfigFile(config.file, config.text.replace(SWITCHED_OFF, "$1"));
  } catch {
    return config;
  }
}
