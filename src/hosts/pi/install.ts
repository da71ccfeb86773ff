import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { writeFileSync } from "atomically";
import { readText } from "../../core/system/files.ts";
import { expandHome, packageRoot } from "../../core/system/paths.ts";
import type { Checkup, HostDriver } from "../driver.ts";

const HEADER = "// Written by Belay. `belay uninstall` removes it.";

const bundle = (): string => join(packageRoot(), "dist", "pi.js");

/** The file that loads this copy of Belay into the program with this name. */
export function loaderFor(name: string): string {
  const lines = [
    HEADER,
    'import * as sdk from "@earendil-works/pi-coding-agent";',
    `import { extension } from ${JSON.stringify(bundle())};`,
    `export default extension(sdk, ${JSON.stringify(name)});`,
  ];
  return `${lines.join("\n")}\n`;
}

export function setUp(name: string): Pick<HostDriver, "install" | "uninstall" | "hasBelay" | "preview" | "doctor"> {
  /** Pi loads every file in this folder, so no setting has to change. */
  function file(): string {
    const folder = process.env[`${name.toUpperCase()}_CODING_AGENT_DIR`];
    return join(expandHome(folder || `~/.${name}/agent`), "extensions", "belay.ts");
  }
  const hasBelay = (): boolean => readText(file())?.startsWith(HEADER) ?? false;

  return {
    hasBelay,
    preview: () => ({ changes: readText(file()) === loaderFor(name) ? [] : [`Write ${file()}`] }),
    async install() {
      if (existsSync(file()) && !hasBelay()) throw new Error(`${file()} is not Belay's. Rename it first.`);
      writeFileSync(file(), loaderFor(name));
      return `Added Belay to ${name} as ${file()}.`;
    },
    async uninstall() {
      if (!hasBelay()) return `Belay is not in ${name}.`;
      rmSync(file());
      return `Removed Belay from ${name}.`;
    },
    async doctor(): Promise<Checkup> {
      const loaded = hasBelay() && /\{ extension \} from (".*");/.exec(readText(file()) ?? "")?.[1];
      if (!loaded || JSON.parse(loaded) === bundle()) return { listed: hasBelay(), findings: [] };
      const warning = existsSync(JSON.parse(loaded));
      const problem = `${name} loads ${loaded}, which is ${warning ? "another copy of Belay" : "gone"}.`;
      return { listed: true, findings: [{ problem, warning, fix: `Run \`belay install --host ${name}\`.` }] };
    },
  };
}
