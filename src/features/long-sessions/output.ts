import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Hook } from "../../core/feature.ts";
import type { Host } from "../../core/host.ts";
import { stateFolder } from "../../core/system/paths.ts";

const PREFIX = "belay-";
const KEPT_MS = 7 * 24 * 3600 * 1000;
const MAX_LINES = 1500;
/** One result may take this share of a small window, at about four bytes a token. */
const WINDOW_SHARE = 0.2;

const swept = new Set<string>();

/** Saves output where the model can read it, for a week, and gives the path. */
export function keepOutput(host: Host, content: string | Uint8Array, extension = "txt"): string {
  const folder = host.can.outputFolder ?? join(stateFolder(), "output");
  mkdirSync(folder, { recursive: true });
  if (!swept.has(folder)) sweep(folder);
  const file = join(folder, `${PREFIX}${randomBytes(6).toString("hex")}.${extension}`);
  writeFileSync(file, content, { mode: 0o600 });
  return file;
}

function sweep(folder: string): void {
  swept.add(folder);
  for (const name of readdirSync(folder).filter((entry) => entry.startsWith(PREFIX))) {
    const changedAt = statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (Date.now() - changedAt > KEPT_MS) rmSync(join(folder, name), { force: true });
  }
}

/** Cuts the middle out of a huge result before it is stored, so that history never has to be rewritten. */
export const truncator = (host: Host, maxBytes: number): Hook => ({
  name: "tool-output-truncator",
  afterTool({ session, call, output }) {
    // A read comes in pages already, and instructions are no use in part.
    if (call.kind === "read" || call.name === "skill") return;
    const limit = Math.min(maxBytes, Math.max(4000, Math.floor((session.window ?? maxBytes * 2) * WINDOW_SHARE * 4)));
    if (Buffer.byteLength(output) <= limit && output.split("\n", MAX_LINES + 1).length <= MAX_LINES) return;
    const bytes = Buffer.from(output);
    const half = Math.floor(limit / 2);
    const [start, end] = [bytes.subarray(0, half).toString(), bytes.subarray(-half).toString()];
    // A character or a line that a cut has split is dropped, unless that line is all there is.
    const head = start.replace(/\uFFFD$/, "").split("\n");
    const tail = end.replace(/^\uFFFD+/, "").split("\n");
    const first = head.slice(0, Math.max(1, Math.min(head.length - 1, MAX_LINES / 2)));
    const last = tail.slice(-Math.max(1, Math.min(tail.length - 1, MAX_LINES / 2)));
    const note = `[Cut after line ${first.length}. All ${bytes.length} bytes are in ${keepOutput(host, bytes)}; search or read that for the rest.]`;
    return { output: [...first, note, ...last].join("\n") };
  },
});
