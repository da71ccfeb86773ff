import { setTimeout as delay } from "node:timers/promises";
import type { Store } from "../../core/store/store.ts";
import { isAlive, type Owner, thisProcess } from "../../core/system/owner.ts";

const WAIT_LIMIT_MS = 120_000;
// A holder that was killed tells nobody, so waiters look again.
const RETRY_MS = 5;
const MAX_RETRY_MS = 250;

let self: Owner | undefined;

/** Runs `work` while no other call, in any of the user's Belay processes, holds one of these files. */
export async function withLocks<T>(
  store: Store,
  files: string[],
  signal: AbortSignal,
  work: () => Promise<T>,
  limitMs = WAIT_LIMIT_MS,
): Promise<T> {
  const locks = store.records<Owner>("file-lock");
  const isHeld = (file: string): boolean => {
    const owner = locks.get(file);
    return owner !== undefined && isAlive(owner);
  };
  const take = (): boolean => {
    if (files.some(isHeld)) return false;
    self ??= thisProcess();
    for (const file of files) locks.put(file, "", self);
    return true;
  };
  const since = Date.now();
  while (!store.transaction(take)) {
    const waited = Date.now() - since;
    if (waited > limitMs) throw new Error(`Another agent is still writing ${files.filter(isHeld).join(", ")}.`);
    await delay(Math.min(RETRY_MS + waited / 20, MAX_RETRY_MS), undefined, { signal });
  }
  try {
    return await work();
  } finally {
    for (const file of files) locks.delete(file);
  }
}
