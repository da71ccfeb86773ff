import { type FileChange, type ToolCall, writesFiles } from "../events.ts";
import { perSession, type Session } from "../session.ts";
import { readBytes } from "../system/files.ts";

/** A call that fails is never collected, so only the latest are kept. */
const MAX_OPEN_CALLS = 64;

interface Snapshot {
  before?: Buffer;
  after?: Buffer;
}

const decoder = new TextDecoder();

/** Keeps the content of the files that a tool call may change, until the call's result is in. */
export class Changes {
  private readonly open = perSession(() => new Map<string, Map<string, Snapshot>>());

  watch(session: Session, call: ToolCall): void {
    if (!writesFiles(call)) return;
    for (const path of call.paths) unlessUnreadable(() => this.record(session, call.id, path, readBytes(path)));
  }

  /** A tool that writes under a lock knows both states exactly, whatever runs beside it. */
  record(session: Session, callId: string, path: string, before?: Buffer, after?: Buffer): void {
    const calls = this.open(session);
    calls.set(callId, (calls.get(callId) ?? new Map()).set(path, { before, after }));
    if (calls.size > MAX_OPEN_CALLS) calls.delete(calls.keys().next().value as string);
  }

  collect(session: Session, callId: string): FileChange[] {
    const changes: FileChange[] = [];
    for (const [path, snapshot] of this.open(session).get(callId) ?? []) {
      unlessUnreadable(() => {
        const states = [snapshot.before, snapshot.after ?? readBytes(path)];
        const [before, after] = states.map((content) => content && decoder.decode(content));
        if (before !== after) changes.push({ path, before, after });
      });
    }
    this.open(session).delete(callId);
    return changes;
  }
}

/** The tool itself answers for a folder, or a file that is too large or forbidden. */
function unlessUnreadable(work: () => void): void {
  try {
    work();
  } catch {}
}
