import type { Belay } from "../../core/belay.ts";
import { writesFiles } from "../../core/events.ts";
import type { Hook } from "../../core/feature.ts";
import { perSession, type Session } from "../../core/session.ts";
import { realPath } from "../../core/system/files.ts";
import { messageOf } from "../../core/util/text.ts";
import { lock, unlock } from "./lock.ts";

interface Write {
  /** The files that it has locked: none while it waits. */
  files: string[];
  ended: AbortController;
}

/**
 * Holds the lock on a file while one of the host's own tools writes it. They read, ask the user and only then write,
 * which would undo an edit that landed in between.
 */
export function hostWriteLock(belay: Belay): Hook {
  const writes = perSession(() => new Map<string, Write>());

  function end(session: Session, callId: string): void {
    const write = writes(session).get(callId);
    if (!write) return;
    writes(session).delete(callId);
    write.ended.abort();
    const stillNeeded = [...writes(session).values()].flatMap(({ files }) => files);
    const free = write.files.filter((file) => !stillNeeded.includes(file));
    unlock(belay.store, free);
  }

  /** For the calls whose end the host did not report. */
  function endAll({ session }: { session: Session }): void {
    for (const callId of writes(session).keys()) end(session, callId);
  }

  return {
    name: "host-write-lock",
    // The lock has a limit of its own.
    timeoutMs: Number.POSITIVE_INFINITY,
    async beforeTool({ session, call }) {
      if (!writesFiles(call) || belay.kit.toolNames.includes(call.name)) return;
      const write: Write = { files: [], ended: new AbortController() };
      writes(session).set(call.id, write);
      try {
        const files = call.paths.map(realPath);
        // A host may pass all of a step's calls through here before it runs the first, so they cannot take turns.
        await lock(belay.store, files, write.ended.signal, { sharedAs: session.id });
        write.files = files;
      } catch (error) {
        return { deny: messageOf(error) };
      }
    },
    afterTool: ({ session, call }) => end(session, call.id),
    toolFailed: ({ session, callId }) => end(session, callId),
    beforeRequest: endAll,
    abort: endAll,
    settled: endAll,
  };
}
