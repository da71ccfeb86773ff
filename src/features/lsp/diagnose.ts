import { statSync } from "node:fs";
import type { Diagnostic } from "vscode-languageserver-protocol";
import { count, messageOf } from "../../core/util/text.ts";
import type { FileAccess } from "../edit/index.ts";
import { sourceFiles } from "../syntax/index.ts";
import { configuredServers } from "./configured.ts";
import { LanguageServers } from "./language-servers.ts";
import { type Problem, problemIn, severityOf } from "./text.ts";

const MAX_FILES = 200;

/** All diagnostics of a file or folder up to a severity, and plainly what was not checked. */
export async function diagnose(access: FileAccess, path: string, severity: number): Promise<string> {
  const { belay, context } = access;
  const servers = new LanguageServers(belay, context.session);
  const extensions = configuredServers(belay).servers.flatMap((server) => (server.linter ? [] : server.extensions));
  const all = statSync(path).isDirectory() ? await sourceFiles(path, { extensions }) : [path];
  if (!all.length) throw new Error(`${access.nameOf(path)} holds no file that a language server is known for.`);
  const hits: Problem[] = [];
  const unchecked = new Map<string, number>();
  const failures = new Map<string, string>();
  let checked = 0;

  const check = async (file: string): Promise<string | undefined> => {
    if (checked >= MAX_FILES) return `The limit is ${MAX_FILES} files, so name a smaller folder.`;
    const launches = servers.serving(file);
    if (!launches.length) return servers.whyNone(file);
    if (file !== path && !(await access.readable([file])).size) return "Reading is not allowed.";
    for (const launch of launches.filter(({ id }) => !failures.has(id))) {
      try {
        const report = await servers.run<Diagnostic[]>(launch, { kind: "diagnose", file }, context.signal);
        for (const found of report) if (severityOf(found) <= severity) hits.push(problemIn(file, found));
      } catch (error) {
        // One failure may have cost a whole timeout, which the next file must not pay again.
        failures.set(launch.id, `Diagnostics are unavailable: ${messageOf(error)}`);
      }
    }
    return launches.map(({ id }) => failures.get(id)).find(Boolean);
  };
  for (const file of all) {
    context.signal.throwIfAborted();
    const reason = await check(file);
    if (reason) unchecked.set(reason, (unchecked.get(reason) ?? 0) + 1);
    else checked++;
  }

  const gaps = [...unchecked].map(([reason, files]) => `${count(files, "file")} not checked. ${reason}`);
  if (!checked && !hits.length) throw new Error(gaps.join("\n"));
  const summary = `${hits.length ? count(hits.length, "problem") : "No problems"} in ${count(checked, "checked file")}.`;
  const worstFirst = hits.sort((a, b) => severityOf(a.diagnostic) - severityOf(b.diagnostic));
  return [summary, await access.list(worstFirst), ...gaps].filter(Boolean).join("\n");
}
