import { contains } from "../../core/system/paths.ts";
import { groupBy } from "../../core/util/group-by.ts";
import { count } from "../../core/util/text.ts";
import type { FileAccess } from "../edit/index.ts";
import { isInstalled } from "../syntax/index.ts";
import type { Graph, Vertex } from "./graph.ts";

/** The search for callers of callers goes no further once it has found this many. */
const MAX_AFFECTED = 100;

const label = ({ name }: Vertex): string => name || "top level";
const keyOf = ({ file, line, name }: Vertex): string => `${file}:${line}:${name}`;

export async function callers(access: FileAccess, graph: Graph): Promise<string> {
  const calls = await graph.callersOf([graph.start]);
  const hits = calls.map(({ file, line, from }) => ({ file, line, note: from.name && `in ${from.name}` }));
  return `${count(calls.length, "call")} of ${graph.start.name}.\n${await access.list(hits)}`;
}

export async function callees(access: FileAccess, graph: Graph): Promise<string> {
  const all = await graph.callees();
  const own = all.filter(({ file }) => contains(access.root, file) && !isInstalled(access.root, file));
  const others = [...new Set(all.filter((vertex) => !own.includes(vertex)).map(label))];
  const heading = `${graph.start.name} calls ${count(own.length, "definition")} in the project.`;
  const rest = others.length ? `From libraries: ${others.join(", ")}` : "";
  return [heading, await access.list(own), rest].filter(Boolean).join("\n");
}

/** What calls the symbol, what calls those, and so on, by distance. */
export async function impact(access: FileAccess, graph: Graph, depth: number): Promise<string> {
  const seen = new Set([keyOf(graph.start)]);
  const files = new Set<string>();
  const lines: string[] = [];
  let edge = [graph.start];
  for (let distance = 1; distance <= depth && edge.length && seen.size <= MAX_AFFECTED; distance++) {
    const found = (await graph.callersOf(edge))
      .map(({ from }) => from)
      .filter((from) => !seen.has(keyOf(from)) && seen.add(keyOf(from)));
    for (const { file } of found) files.add(file);
    const shown = found.slice(0, MAX_AFFECTED);
    const allowed = await access.readable(shown.map(({ file }) => file));
    if (found.length) lines.push(`${count(distance, "step")} away:`);
    for (const [file, inFile] of groupBy(shown, ({ file }) => file)) {
      const names = inFile.map((vertex) => (vertex.name ? `${vertex.name}:${vertex.line}` : label(vertex)));
      lines.push(`  ${access.nameOf(file)}${allowed.has(file) ? ` ${names.join(", ")}` : ""}`);
    }
    if (found.length > shown.length) lines.push(`  … and ${found.length - shown.length} more`);
    edge = found.filter(({ name }) => name);
  }
  if (edge.length) lines.push(`The callers of the last ${edge.length} were not followed.`);
  const heading = `A change to ${graph.start.name} reaches ${count(seen.size - 1, "definition")} in ${count(files.size, "file")}.`;
  return [heading, ...lines].join("\n");
}
