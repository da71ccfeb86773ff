import { homedir } from "node:os";
import { join } from "node:path";
import { readText } from "../../core/system/files.ts";
import type { Checkup, CheckupOptions, Preview } from "../driver.ts";
import { checkPlugin } from "../hooks/doctor.ts";
import { partsFor } from "../hooks/parts.ts";
import { marketFolder } from "../hooks/plugin.ts";
import { codexDialect, codexHome } from "./dialect.ts";
import { INCUMBENT_ID, requireHooks, withServer } from "./install.ts";
import { pluginFiles } from "./plugin.ts";

const configFile = (): string => join(codexHome(), "config.toml");

function incumbent(): string | undefined {
  const table = new RegExp(`^\\[plugins\\.["']${INCUMBENT_ID}["']\\][^[]*`, "m").exec(readText(configFile()) ?? "");
  return table && !/^\s*enabled\s*=\s*false/m.test(table[0]) ? configFile() : undefined;
}

export const preview = (): Preview => ({
  changes: [
    `Write the plugin to ${marketFolder()}, and its agents to ${join(codexHome(), "agents")}`,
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
