import type { Belay } from "../../core/belay.ts";
import { totalTokens } from "../../core/events.ts";
import type { Hook } from "../../core/feature.ts";
import { slashedRoute } from "../../core/system/paths.ts";
import { headline } from "./report.ts";
import type { Supervisor } from "./supervisor.ts";
import { isOpen, taskRecords } from "./task.ts";

/** Keeps tasks in step with what happens to their sessions and their parents. */
export function supervision(belay: Belay, supervisor: Supervisor): Hook {
  return {
    name: "task-supervisor",
    // A request waits here for its slot.
    timeoutMs: Number.POSITIVE_INFINITY,
    beforePrompt: ({ session }) => supervisor.closeOrphans(session),
    async beforeRequest({ session, signal }) {
      if (supervisor.running(session)) await supervisor.slots.acquire(session, signal);
    },
    waiting: ({ session }) => supervisor.slots.release(session),
    usage({ session, usage }) {
      const task = supervisor.running(session);
      if (!task) return;
      task.tokens += totalTokens(usage);
      task.cost += usage.cost;
    },
    afterTool({ session, changes }) {
      const task = supervisor.running(session);
      const paths = changes.map(({ path }) => slashedRoute((session.tree ?? belay.tree).root, path));
      if (task && paths.length) task.edited = [...new Set([...(task.edited ?? []), ...paths])];
    },
    compaction({ session }) {
      const open = supervisor.list(session).filter(isOpen).map(headline);
      return { context: open.length ? `${open.join("\n")}\nTheir results will come by themselves.` : undefined };
    },
    abort: ({ session, reason }) => supervisor.cancelAll(reason, session),
    stop: ({ session }) => supervisor.cancelAll("Continuation was stopped.", session),
    async settled({ session }) {
      // Only a user can pick up the results of a session that has given up.
      if (session.parent || belay.runOwner(session.id)) await supervisor.cancelAll("Its parent ended.", session);
    },
    async deleted({ session }) {
      await supervisor.cancel(session.id, "Its session was deleted.");
      await supervisor.cancelAll("Its parent was deleted.", session);
      for (const { id } of supervisor.list(session)) taskRecords(belay).delete(id);
    },
  };
}
