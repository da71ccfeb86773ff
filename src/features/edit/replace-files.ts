import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { readBytes } from "../../core/system/files.ts";

export interface Replacement {
  /** With its symlinks resolved. */
  real: string;
  before?: Buffer;
  after: Buffer;
}

function isCurrent({ real, before }: Replacement): boolean {
  const now = readBytes(real);
  return now && before ? now.equals(before) : now === before;
}

/**
 * Writes every new file beside its target before any takes its place, so that a full disk changes nothing. Gives
 * false, having changed nothing, if a file no longer holds `before`.
 */
export function replaceFiles(files: Replacement[]): boolean {
  const temporaries = files.map(({ real }) => join(dirname(real), `.belay-${randomUUID()}.tmp`));
  const replaced: Replacement[] = [];
  try {
    const commits = files.map((file, index) => stage(file, temporaries[index] as string));
    // Last of all, since an editor or a shell takes no lock.
    if (!files.every(isCurrent)) return false;
    for (const [index, commit] of commits.entries()) {
      commit();
      replaced.push(files[index] as Replacement);
    }
    return true;
  } catch (error) {
    for (const { real, before } of replaced) before ? fs.writeFileSync(real, before) : fs.rmSync(real);
    throw error;
  } finally {
    for (const temporary of temporaries) if (fs.existsSync(temporary)) fs.rmSync(temporary);
  }
}

function stage({ real, after }: Replacement, temporary: string): () => void {
  const stats = fs.statSync(real, { throwIfNoEntry: false });
  // A rename would get past a read-only mode.
  if (stats) fs.accessSync(real, fs.constants.W_OK);
  else fs.mkdirSync(dirname(real), { recursive: true });
  const inPlace = (): void => fs.writeFileSync(real, after);
  // A new file would leave the other hard links behind.
  if (stats && stats.nlink > 1) return inPlace;
  try {
    fs.writeFileSync(temporary, after, { flag: "wx", mode: stats?.mode, flush: true });
    if (stats) {
      fs.chownSync(temporary, stats.uid, stats.gid);
      fs.chmodSync(temporary, stats.mode);
    }
  } catch (error) {
    // The file may be written, but its folder or its owner is someone else's.
    if (stats && ["EACCES", "EPERM"].includes((error as NodeJS.ErrnoException).code ?? "")) return inPlace;
    throw error;
  }
  return () => fs.renameSync(temporary, real);
}
