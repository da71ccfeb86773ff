import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Finding } from "../../core/feature.ts";
import { readText } from "../../core/system/files.ts";
import { clip, messageOf } from "../../core/util/text.ts";
import type { Checkup } from "../driver.ts";
import { type Files, fileText, hasPlugin, marketFolder } from "./plugin.ts";

const written = (path: string): string | undefined => readText(join(marketFolder(), "belay", path));

/** Whether the plugin's files are what an install would write now. */
const isCurrent = (files: Files): boolean =>
  Object.entries(files).every(([path, content]) => written(path) === fileText(content));

/** Checks the installed plugin. `loadTest` throws the reason why the host does not run it. */
export async function checkPlugin(host: string, files: Files, loadTest?: () => Promise<void>): Promise<Checkup> {
  if (!hasPlugin(host)) return { findings: [], listed: false };
  const fix = `Run \`belay install --host ${host}\`.`;
  const findings: Finding[] = [];
  try {
    const gone = programsIn(files).find((path) => !existsSync(path));
    if (gone) throw new Error(`The plugin runs ${gone}, which is gone.`);
    if (!isCurrent(files)) findings.push({ problem: "The plugin is not up to date.", fix, warning: true });
    await loadTest?.();
  } catch (error) {
    findings.push({ problem: clip(messageOf(error), 400), fix });
  }
  return { findings, listed: true };
}

/** The Node and the script of the server, as the installed manifests name them. */
function programsIn(files: Files): string[] {
  const found: string[] = [];
  for (const path of Object.keys(files).filter((name) => name.endsWith(".json"))) {
    JSON.parse(written(path) ?? "{}", (_key, value) => {
      if (value?.command && value.args) found.push(value.command, value.args[0]);
      return value;
    });
  }
  return found;
}
