import { setTimeout as delay } from "node:timers/promises";
import type { Records, Store } from "../../core/store/store.ts";
import { isAlive, type Owner, thisProcess } from "../../core/system/owner.ts";

const WAIT_LIMIT_MS = 120_000;
// A holder that was killed tells nobody, so waiters look again.
const RETRY_MS = 5;
const MAX_RETRY_MS = 250;

interface Terms {
  limitMs?: number;
  /** Those who give the same name do not wait for each other. */
  sharedAs?: string;
}

const locksIn = (store: Store): Records<Owner & Pick<Terms, "sharedAs">> => store.records("file-lock");

/** Waits until no other call, in any of the user's Belay processes, holds one of these files, and takes them all. */
export async function lock(
  store: Store,
  files: string[],
  signal: AbortSignal,
  { limitMs = WAIT_LIMIT_MS, sharedAs }: Terms,
): Promise<void> {
  const locks = locksIn(store);
  const isHeld = (file: string): boolean => {
    const owner = locks.get(file);
    return owner !== undefined && !(sharedAs && owner.sharedAs === sharedAs) && isAlive(owner);
  };
  const take = (): boolean => {
    if (files.some(isHeld)) return false;
    for (const file of files) locks.put(file, "", { ...thisProcess(), sharedAs });
    return true;
  };
  const since = Date.now();
  while (!store.transaction(take)) {
    const waited = Date.now() - since;
    if (waited > limitMs) throw new Error(`Another agent is still writing ${files.filter(isHeld).join(", ")}.`);
    await delay(Math.min(RETRY_MS + waited / 20, MAX_RETRY_MS), undefined, { signal });
  }
}

export function unlock(store: Store, files: string[]): void {
  for (const file of files) locksIn(store).delete(file);
}

export async function withLocks<T>(
  store: Store,
  files: string[],
  signal: AbortSignal,
  work: () => Promise<T>,
  limitMs?: number,
): Promise<T> {
  await lock(store, files, signal, { limitMs });
  try {
    return await work();
  } finally {
    unlock(store, files);
  }
}
