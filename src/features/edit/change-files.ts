import type { Belay } from "../../core/belay.ts";
import { readBytes, realPath } from "../../core/system/files.ts";
import type { ToolContext } from "../../core/tools/tool.ts";
import { messageOf } from "../../core/util/text.ts";
import { unifiedDiff } from "./diff.ts";
import { BOM } from "./document.ts";
import { withLocks } from "./lock.ts";
import { type Replacement, replaceFiles } from "./replace-files.ts";

export interface FilePlan {
  /** Absolute. */
  path: string;
  /** Gives the new content, or throws. It is asked again if the file changes before the write. */
  change(before: Buffer | undefined): Buffer | Promise<Buffer>;
  /** Called the moment that the content is in place, before a formatter runs. */
  written?(): void;
  /** Called with the content that the formatter left, while the lock is still held. */
  formatted?(content: Buffer): void;
}

export interface ChangedFile {
  path: string;
  diff: string;
}

type Draft = Replacement & ChangedFile & { plan: FilePlan };

const MAX_ATTEMPTS = 10;

/** What the user approves: the lines that go and come, wherever they stand. */
const substance = ({ diff }: Draft): string => String(diff.match(/^[+-][^\n]*/gm));

/**
 * The one way that Belay's tools write files: past the host's permission rules, under a lock, all or none, and then
 * through the user's formatter. Return the result as the tool's `diffs`.
 */
export async function changeFiles(belay: Belay, context: ToolContext, plans: FilePlan[]): Promise<ChangedFile[]> {
  let drafts = await Promise.all(plans.map(draft));
  const files = drafts.map(({ real }) => real);
  if (new Set(files).size < files.length) throw new Error("Two of the paths are one file. Nothing was written.");
  if (!belay.host.can.act) {
    for (const { path } of drafts) await context.permit({ kind: "read", path });
    const diffs = drafts.map(({ diff }) => diff).join("\n");
    throw new Error(`Belay writes no files here. Make these changes with your own edit tool:\n${diffs}`);
  }
  for (;;) {
    // No lock is held while the user decides.
    for (const { path, real, diff } of drafts) {
      for (const name of new Set([path, real])) await context.permit({ kind: "edit", path: name, diff });
    }
    const approved = drafts.map(substance).join();
    const changed = await withLocks(belay.store, files, context.signal, async () => {
      for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        context.signal.throwIfAborted();
        if (replaceFiles(drafts)) return afterWrite(belay, context, drafts);
        drafts = await Promise.all(plans.map(draft));
        if (drafts.some(({ real }, index) => real !== files[index])) break;
        if (drafts.map(substance).join() !== approved) return undefined;
      }
      throw new Error("Another program keeps changing the file. Nothing was written.");
    });
    if (changed) return changed;
  }
}

async function draft(plan: FilePlan): Promise<Draft> {
  const real = realPath(plan.path);
  const before = readBytes(real);
  const after = await plan.change(before);
  return { plan, path: plan.path, real, before, after, diff: await unifiedDiff(plan.path, before, after) };
}

/** What a formatter left in a file. As the hosts do, this puts back a byte-order mark that it dropped. */
function withBomOf(written: Buffer, real: string): Buffer {
  const hasBom = (content: Buffer): boolean => content.toString("latin1", 0, BOM.length) === BOM;
  const before = readBytes(real) ?? written;
  if (hasBom(before) || !hasBom(written)) return before;
  const after = Buffer.concat([written.subarray(0, BOM.length), before]);
  return replaceFiles([{ real, before, after }]) ? after : before;
}

async function afterWrite(belay: Belay, context: ToolContext, drafts: Draft[]): Promise<ChangedFile[]> {
  for (const { plan } of drafts) plan.written?.();
  const changed: ChangedFile[] = [];
  for (const { plan, path, real, before, after, diff } of drafts) {
    await belay.host.format?.(path).catch((error) => belay.warn(messageOf(error), context.session));
    const formatted = withBomOf(after, real);
    plan.formatted?.(formatted);
    belay.calls.changes.record(context.session, context.callId, path, before, formatted);
    changed.push({ path, diff: formatted.equals(after) ? diff : await unifiedDiff(path, before, formatted) });
  }
  return changed;
}
