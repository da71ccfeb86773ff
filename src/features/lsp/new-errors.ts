import { dirname, relative, sep } from "node:path";
import type { Diagnostic } from "vscode-languageserver-protocol";
import { readText } from "../../core/system/files.ts";
import { messageOf } from "../../core/util/text.ts";
import { definitionsInText, sourceFiles } from "../syntax/index.ts";
import type { Launch, Task } from "./daemon/protocol.ts";
import type { LanguageServers } from "./language-servers.ts";
import { handles } from "./servers.ts";
import { type Problem, problemIn, severityOf } from "./text.ts";

const MAX_DEPENDENTS = 10;

/** Each changed file's text before and after. A side is missing where there was no file. */
export type Changed = Map<string, { before?: string; after?: string }>;

export interface Findings {
  errors: Problem[];
  /** Why a server gave no answer. */
  failures: string[];
  /** The texts that the findings are about. */
  texts: Map<string, string | undefined>;
}

/** The errors in `files` that are there after a change and were not before it. */
export async function newErrors(
  servers: LanguageServers,
  changed: Changed,
  files: string[],
  signal: AbortSignal,
): Promise<Findings> {
  const texts = new Map([...changed].map(([file, { after }]) => [file, after]));
  const findings: Findings = { errors: [], failures: [], texts };
  const groups = new Map<string, { launch: Launch; files: string[] }>();
  for (const file of files) {
    if (!texts.has(file)) texts.set(file, readText(file));
    for (const launch of texts.get(file) === undefined ? [] : servers.serving(file)) {
      const key = JSON.stringify(launch);
      groups.set(key, { launch, files: [...(groups.get(key)?.files ?? []), file] });
    }
  }

  const compare = async (launch: Launch, files: string[]): Promise<void> => {
    const state = (side: "before" | "after"): Record<string, string> =>
      Object.fromEntries(
        [...changed]
          .filter(([file, change]) => handles(launch, file) && (side === "before" || change.after !== undefined))
          .map(([file, change]) => [file, change[side] ?? ""]),
      );
    const errorsOf = async (file: string, side: "before" | "after"): Promise<Diagnostic[]> => {
      const task: Task = { kind: "diagnose", file, texts: state(side), mayRecall: side === "before" };
      const report = await servers.run<Diagnostic[]>(launch, task, signal);
      return report.filter((diagnostic) => severityOf(diagnostic) === 1);
    };
    const after = new Map<string, Diagnostic[]>();
    for (const file of files) after.set(file, await errorsOf(file, "after"));
    // Only a file that has errors now needs a look at how it was.
    for (const [file, diagnostics] of [...after].filter(([, found]) => found.length)) {
      const text = texts.get(file) ?? "";
      const old = changed.has(file) ? changed.get(file)?.before : text;
      const before = { text: old ?? "", diagnostics: old === undefined ? [] : await errorsOf(file, "before") };
      const { introduced } = await import("./introduced.ts");
      findings.errors.push(...introduced(before, { text, diagnostics }).map((error) => problemIn(file, error)));
    }
  };
  await Promise.all(
    [...groups.values()].map((group) =>
      compare(group.launch, group.files).catch((error) => findings.failures.push(messageOf(error))),
    ),
  );
  return findings;
}

/** The nearest files that mention a definition whose outside has changed. */
export async function dependents(servers: LanguageServers, changed: Changed, known: Set<string>): Promise<string[]> {
  const { changedLines } = await import("./introduced.ts");
  const found = new Map<string, number>();
  for (const [file, { before, after = "" }] of changed) {
    const [launch] = servers.serving(file);
    if (!launch || !before) continue;
    const lines = changedLines(before, after);
    const definitions = await definitionsInText(file, before);
    const bodies = definitions.flatMap(({ body, line }) =>
      body ? { from: Math.max(body.line, line + 1), to: body.endLine } : [],
    );
    const outside = lines.filter((line) => !bodies.some(({ from, to }) => from <= line && line <= to));
    const touched = definitions.filter(({ startLine, endLine }) =>
      outside.some((line) => startLine <= line && line <= endLine),
    );
    const words = [...new Set(touched.map(({ name }) => name))];
    for (const other of await sourceFiles(launch.root, { extensions: launch.extensions, words })) {
      if (!known.has(other)) found.set(other, Math.min(found.get(other) ?? Infinity, distance(file, other)));
    }
  }
  return [...found]
    .sort((a, b) => a[1] - b[1])
    .slice(0, MAX_DEPENDENTS)
    .map(([file]) => file);
}

const distance = (file: string, other: string): number => relative(dirname(file), other).split(sep).length;
