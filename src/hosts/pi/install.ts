import { rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { writeFileSync } from "atomically";
import { readText } from "../../core/system/files.ts";
import { packageRoot } from "../../core/system/paths.ts";

const HEADER = "// Written by Belay. `belay uninstall` removes it.";

/** Pi loads every file in this folder, so no setting has to change. */
function installed(name: string): string {
  const folder = process.env[`${name.toUpperCase()}_CODING_AGENT_DIR`]?.replace(/^~(?=\/|$)/, homedir);
  return join(folder || join(homedir(), `.${name}`, "agent"), "extensions", "belay.ts");
}

/** Writes the file that loads this copy of Belay into the program with this name. */
export function writeLoader(file: string, name: string): void {
  const lines = [
    HEADER,
    'import * as sdk from "@earendil-works/pi-coding-agent";',
    `import { extension } from ${JSON.stringify(join(packageRoot(), "dist", "pi.js"))};`,
    `export default extension(sdk, ${JSON.stringify(name)});`,
  ];
  writeFileSync(file, `${lines.join("\n")}\n`);
}

export async function install(name: string): Promise<string> {
  const file = installed(name);
  if (readText(file)?.startsWith(HEADER) === false) throw new Error(`${file} is not Belay's. Rename it first.`);
  writeLoader(file, name);
  return `Added Belay to ${name} as ${file}.`;
}

export async function uninstall(name: string): Promise<string> {
  const file = installed(name);
  if (!readText(file)?.startsWith(HEADER)) return `Belay is not in ${name}.`;
  rmSync(file);
  return `Removed Belay from ${name}.`;
}
