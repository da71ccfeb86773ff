import { RETENTION_MS, type Store } from "./store.ts";

const INTERVAL_MS = 24 * 60 * 60 * 1000;

const FORGET_TREES = `DELETE FROM journal WHERE root IN
  (SELECT root FROM journal WHERE seq IN (SELECT max(seq) FROM journal GROUP BY root) AND at < ?)`;

/** Once a day, deletes expired records and the history of each tree of agents that has long been at rest. */
export function prune(store: Store): void {
  const upkeep = store.records<number>("upkeep");
  const now = Date.now();
  if (now - (upkeep.get("pruned") ?? 0) < INTERVAL_MS) return;
  upkeep.put("pruned", "", now);
  store.execute("DELETE FROM records WHERE expires < ?", now);
  store.execute(FORGET_TREES, now - RETENTION_MS);
}
