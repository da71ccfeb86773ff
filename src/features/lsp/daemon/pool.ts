import { existsSync } from "node:fs";
import { Connection } from "./connection.ts";
import type { Job, Running } from "./protocol.ts";
import { Workspace } from "./workspace.ts";

interface Entry {
  connection: Connection;
  workspace: Workspace;
  /** Jobs run one at a time, since each decides what the server takes the files to be. */
  queue: Promise<unknown>;
  jobs: number;
  idleAt: number;
}

/** The running servers, one for each way to launch one. */
const entries = new Map<string, Entry>();

export const running = (): Running[] =>
  [...entries.values()].map(({ connection: { launch, pid } }) => ({ id: launch.id, root: launch.root, pid }));

export async function runJob(job: Job, signal: AbortSignal): Promise<unknown> {
  const key = JSON.stringify(job.launch);
  const known = entries.get(key);
  const entry = known ?? start(key, job);
  entry.jobs++;
  const result = entry.queue.then(() => entry.workspace.run(job, signal));
  entry.queue = result.catch(() => {});
  try {
    return await result;
  } catch (error) {
    // A server that had been running gets one successor for this job. One that cannot start does not.
    if (known && entry.connection.crashed && !signal.aborted) return runJob(job, signal);
    throw error;
  } finally {
    entry.jobs--;
    entry.idleAt = Date.now() + job.idleMs;
  }
}

export function stopIdle(): void {
  for (const { jobs, idleAt, connection } of entries.values()) {
    // A worktree goes once it is merged, and may be made anew in the same place.
    if (!jobs && (Date.now() >= idleAt || !existsSync(connection.launch.root))) connection.stop("was idle");
  }
}

function start(key: string, job: Job): Entry {
  const connection = new Connection(job);
  const entry = { connection, workspace: new Workspace(connection), queue: Promise.resolve(), jobs: 0, idleAt: 0 };
  entries.set(key, entry);
  connection.ended.addEventListener("abort", () => entries.delete(key));
  return entry;
}
