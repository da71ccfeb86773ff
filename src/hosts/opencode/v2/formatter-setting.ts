import { join } from "node:path";
import { isObject, parseJsonc } from "../../../core/config/jsonc.ts";
import { openCodeConfigFolder } from "../../../core/config/sources.ts";
import { readText } from "../../../core/system/files.ts";
import { type FormatterSetting, projectFolders } from "../format.ts";

/** OpenCode 2 does not show a plugin its config, so `formatter` is read from the same places, weakest first. */
export function formatterSetting(directory: string): FormatterSetting {
  const { OPENCODE_CONFIG, OPENCODE_CONFIG_CONTENT, OPENCODE_DISABLE_PROJECT_CONFIG } = process.env;
  const filesIn = (folder: string): string[] => ["opencode.json", "opencode.jsonc"].map((name) => join(folder, name));
  const folders = /^(1|true)$/i.test(OPENCODE_DISABLE_PROJECT_CONFIG ?? "") ? [] : projectFolders(directory).reverse();
  const files = [
    ...filesIn(openCodeConfigFolder()),
    ...(OPENCODE_CONFIG ? [OPENCODE_CONFIG] : []),
    ...folders.flatMap(filesIn),
    ...folders.flatMap((folder) => filesIn(join(folder, ".opencode"))),
  ];
  let setting: FormatterSetting;
  for (const text of [...files.map(readText), OPENCODE_CONFIG_CONTENT]) {
    if (!text?.includes("formatter")) continue;
    const expanded = text.replace(/\{env:(\w+)\}/g, (_, name) => JSON.stringify(process.env[name] ?? "").slice(1, -1));
    const found = parseJsonc(expanded).value.formatter as FormatterSetting;
    if (isObject(found) && typeof setting === "object") {
      for (const [name, entry] of Object.entries(found)) setting[name] = { ...setting[name], ...entry };
    } else setting = found ?? setting;
  }
  return setting;
}
