import { delimiter, extname, join } from "node:path";
import { isObject } from "../../core/config/jsonc.ts";
import { readText } from "../../core/system/files.ts";
import { log } from "../../core/system/log.ts";
import { runProgram } from "../../core/system/processes.ts";
import { BUILT_IN, type Formatter } from "./formatters.ts";
import { hostSettings, projectFolders } from "./settings.ts";

const LIMIT_MS = 60_000;

/** OpenCode's `formatter` setting. */
type FormatterSetting = boolean | Record<string, Partial<Formatter> & { disabled?: boolean }> | undefined;

/** The setting as OpenCode 2 merges it from its files. */
export function formatterSetting(directory: string): FormatterSetting {
  let setting: FormatterSetting;
  for (const found of hostSettings(directory, "formatter") as FormatterSetting[]) {
    if (isObject(found) && typeof setting === "object") {
      for (const [name, entry] of Object.entries(found)) setting[name] = { ...setting[name], ...entry };
    } else setting = found ?? setting;
  }
  return setting;
}

/** Runs the formatters for a file as the host's own edit would, yielding after each one that succeeds. */
export async function* runFormatters(setting: FormatterSetting, directory: string, file: string): AsyncGenerator<void> {
  if (!setting) return;
  const configured = setting === true ? {} : setting;
  const folders = projectFolders(directory);
  const shows = ([name, text]: [string, string]): boolean =>
    folders.some((folder) => readText(join(folder, name))?.includes(text));
  // The host keeps copies of the formatters from npm. Belay downloads nothing, so it takes the project's.
  const npmBins = folders.map((folder) => join(folder, "node_modules", ".bin"));
  let ranRuff = false;

  for (const name of Object.keys({ ...BUILT_IN, ...configured })) {
    const { command, extensions, environment, signs, disabled } = { ...BUILT_IN[name], ...configured[name] };
    if (disabled || !command || !extensions?.includes(extname(file))) continue;
    // The host's uv is only another way to run ruff.
    if (name === "uv" && (ranRuff || configured.ruff?.disabled)) continue;
    const isBuiltIn = !configured[name]?.command;
    if (isBuiltIn && signs && !Object.entries(signs).some(shows)) continue;
    const PATH = [...(isBuiltIn && signs ? npmBins : []), process.env.PATH].join(delimiter);
    const words = command.map((word) => word.replace("$FILE", () => file));
    if (!(await succeeds(words, directory, { ...process.env, PATH, ...environment }))) continue;
    ranRuff ||= name === "ruff";
    yield;
  }
}

/** As in the host, a formatter that is missing or fails leaves the edit standing. */
async function succeeds([program = "", ...args]: string[], cwd: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  try {
    return (await runProgram(program, args, { cwd, env, timeoutMs: LIMIT_MS })).exitCode === 0;
  } catch (error) {
    log(`Cannot format with ${program}`, error);
    return false;
  }
}
