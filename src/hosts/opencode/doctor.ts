import { existsSync } from "node:fs";
import { withinLimit } from "../../core/dispatcher.ts";
import type { Finding } from "../../core/feature.ts";
import type { Survey } from "../../core/host.ts";
import { clip, messageOf } from "../../core/util/text.ts";
import type { Checkup, CheckupOptions } from "../driver.ts";
import { isTemporary } from "../lasting-copy.ts";
import { findProgram } from "../shared/program.ts";
import { ConfigFile } from "./config-file.ts";
import { incumbentEntries, mainFiles, pathOf, tuiFiles } from "./entries.ts";
import { ownEntries } from "./install.ts";
import { hostConfigFiles } from "./settings.ts";

const LOAD_LIMIT_MS = 120_000;
const INSTALL = "Run `belay install --host opencode`.";

/** `survey` asks a host that has only the plugins of the user's own config. */
export async function doctor(options: CheckupOptions, survey: () => Promise<Survey>): Promise<Checkup> {
  const { findings, listed } = checkConfigs(options.directory);
  if (!listed || !options.load || findings.some(({ warning }) => !warning)) return { findings, listed };
  if (!findProgram("opencode")) {
    const problem = "There is no `opencode` on PATH, so the load test did not run.";
    return { listed, findings: [...findings, { problem, fix: "Put OpenCode on PATH.", warning: true }] };
  }
  try {
    const offer = await withinLimit(survey(), LOAD_LIMIT_MS);
    // Another harness has agents of the same names, but not with Belay's descriptions.
    const isOffered = options.agents.some(({ name, description }) =>
      offer.agents.some((agent) => agent.name === name && agent.description === description),
    );
    if (isOffered || !options.agents.length) return { findings, listed, survey: offer };
    const fix = `Its log in ~/.local/share/opencode/log says why. If Belay's files are damaged, run \`belay update\`.`;
    findings.push({ problem: "OpenCode starts, but does not load Belay.", fix });
  } catch (error) {
    const problem = `OpenCode does not work here: ${clip(messageOf(error), 400)}`;
    findings.push({ problem, fix: "Run `opencode` in this folder, and correct what it reports." });
  }
  return { findings, listed };
}

function checkConfigs(directory: string): Checkup {
  const findings: Finding[] = [];
  const read = (files: string[]): ConfigFile[] =>
    [...new Set(files)].filter(existsSync).flatMap((file) => {
      try {
        return new ConfigFile(file);
      } catch (error) {
        findings.push({ problem: messageOf(error), fix: "Correct the file: OpenCode cannot read it either." });
        return [];
      }
    });
  const main = read([...mainFiles(), ...hostConfigFiles(directory)]);
  const tui = read(tuiFiles());
  const copiesIn = (configs: ConfigFile[]): { file: string; path?: string; spec: string }[] =>
    configs.flatMap((config) =>
      ownEntries(config).map((entry) => ({ file: config.file, path: pathOf(config, entry), spec: entry.spec.value })),
    );
  const copies = copiesIn(main);
  if (!copies.length) return { findings, listed: false };

  for (const { file, path } of [...copies, ...copiesIn(tui)]) {
    const fault = path && (!existsSync(path) ? "which is gone" : isTemporary(path) && "a temporary folder");
    if (fault) findings.push({ problem: `${file} loads Belay from ${path}, ${fault}.`, fix: INSTALL });
  }
  if (new Set(copies.map(({ path, spec }) => path ?? spec)).size > 1) {
    const problem = `Two copies of Belay are listed: ${copies.map(({ spec, file }) => `${spec} in ${file}`).join(", ")}.`;
    findings.push({ problem, fix: "Remove all but one." });
  }
  for (const { file } of main.filter((config) => incumbentEntries(config).length)) {
    findings.push({
      problem: `${file} loads oh-my-openagent too, and two harnesses must not drive one session.`,
      fix: mainFiles().includes(file) ? "Run `belay install --disable-incumbent`." : "Take it out of that file.",
    });
  }
  return { findings, listed: true };
}
