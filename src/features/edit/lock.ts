import { setTimeout as delay } from "node:timers/promises";
import type { Store } from "../../core/store/store.ts";
import { isAlive, type Owner, thisProcess } from "../../core/system/owner.ts";

const WAIT_LIMIT_MS = 120_000;
// A holder that was killed tells nobody, so waiters look again.
const RETRY_MS = 5;

let self: Owner | undefined;

/** Runs `work` while no other call, in any of the user's Belay processes, holds one of these files. */
export async function withLocks<T>(
  store: Store,
  files: string[],
  signal: AbortSignal,
  work: () => Promise<T>,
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
  const deadline = Date.now() + WAIT_LIMIT_MS;
  while (!store.transaction(take)) {
    if (Date.now() > deadline) throw new Error(`Another agent is still writing ${files.filter(isHeld).join(", ")}.`);
    await delay(RETRY_MS, undefined, { signal });
  }
  try {
    return await work();
  } finally {
    for (const file of files) locks.delete(file);
  }
}
