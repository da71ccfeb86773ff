import { perSession } from "../../core/session.ts";
import type { ToolResult } from "../../core/tools/tool.ts";
import { clip, count, digest } from "../../core/util/text.ts";
import { changedLinesOf, changeFiles, type FileAccess, type Hit } from "../edit/index.ts";
import type { SyntaxNode } from "../syntax/index.ts";
import { MAX_MATCHES, type Search, search } from "./search.ts";

const LISTED = 50;

/** The digests of the sets of changes that a session has been shown. */
const previews = perSession(() => new Set<string>());

const variablesOf = (code = ""): string[] => code.match(/\$+[A-Z_][A-Z\d_]*|\${3}/g) ?? [];

/** Shows the changes, or writes them if they are just those that were shown. */
export async function replace(access: FileAccess, args: Search & { dryRun: boolean }): Promise<ToolResult | string> {
  // ast-grep would lose the code that it stands for. `$_` and `$$$` match without capturing.
  const captured = variablesOf(args.pattern).filter((name) => /^\$+[A-Z]/.test(name));
  const unknown = variablesOf(args.rewrite).find((name) => !captured.includes(name));
  if (unknown)
    throw new Error(
      `The rewrite uses ${unknown}, which the pattern does not capture. Use names such as $A and $$$REST in both.`,
    );
  const found = await search(access, args);
  if (found.length > MAX_MATCHES) throw new Error(`There are over ${MAX_MATCHES} matches. Narrow \`paths\`.`);
  if (!found.length) return "No matches.";

  const files = new Map<string, SyntaxNode[]>();
  for (const match of found) {
    const kept = files.get(match.file) ?? [];
    if (match.start >= (kept.at(-1)?.end ?? 0)) kept.push(match);
    files.set(match.file, kept);
  }
  for (const file of files.keys()) await access.open(file);
  const matches = [...files.values()].flat();
  const nested = found.length - matches.length;
  const extent = `${count(matches.length, "place")} in ${count(files.size, "file")}`;

  const id = digest(JSON.stringify(matches.map(({ file, text, replacement }) => [file, text, replacement?.text])));
  if (args.dryRun || !previews(access.context.session).delete(id)) {
    previews(access.context.session).add(id);
    const hits = matches.map((match) => ({
      ...match,
      note: `${match.endLine > match.line ? `through line ${match.endLine} ` : ""}becomes: ${clip(match.replacement?.text ?? "", 300) || "nothing"}`,
    }));
    const listing = await access.list(hits, LISTED);
    const next = args.dryRun
      ? "Nothing is written until you repeat the call with dryRun false."
      : "Not written yet, as you had not seen these changes. Send the same call again to write them.";
    const later = nested ? `\nThat leaves ${count(nested, "place")} inside these, for a second round.` : "";
    return `Preview of ${extent}. ${next}\n${listing}${later}`;
  }
  const plans = [...files].map(([path, list]) => ({
    path,
    change: (before?: Buffer) => rewritten(path, list, before),
  }));
  const diffs = await changeFiles(access.belay, access.context, plans);
  const changed: Hit[] = [];
  for (const { path: file, diff } of diffs) for (const line of await changedLinesOf(diff)) changed.push({ file, line });
  const rest = nested ? `\nSecond round: ${await replace(access, { ...args, dryRun: true })}` : "";
  return { output: `Rewrote ${extent}.\n${await access.list(changed, LISTED)}${rest}`, diffs };
}

function rewritten(path: string, matches: SyntaxNode[], before: Buffer = Buffer.alloc(0)): Buffer {
  const parts: Buffer[] = [];
  let done = 0;
  for (const { text, start, end, replacement = { text, start, end } } of matches) {
    if (before.toString("utf8", start, end) !== text) throw new Error(`${path} has changed. Nothing was written.`);
    const ending = before[before.indexOf("\n", start) - 1] === 13 ? "\r\n" : "\n";
    parts.push(before.subarray(done, replacement.start), Buffer.from(replacement.text.replace(/\r?\n/g, ending)));
    done = replacement.end;
  }
  return Buffer.concat([...parts, before.subarray(done)]);
}
