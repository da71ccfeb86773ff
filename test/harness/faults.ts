import { once } from "node:events";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { serve } from "./chat.ts";
import { background, cast, occurrences, task } from "./team.ts";

const FILE_LIMIT_BYTES = 32 * 2 ** 20;

/** Kills the world's server as `kill -9` does. The next chat starts another. */
export async function killServer(world) {
  const { child } = await world.desk.server();
  child.kill("SIGKILL");
  await once(child, "exit");
  await world.desk.stopServer();
}

/**
 * Starts the world's server under a limit on the size of files. `fill` grows the store's write-ahead log past it, so
 * that the system refuses each write of Belay's as on a full disk, until `free`.
 */
export function serveOnSmallDisk({ desk, host, machine }) {
  const limited = join(machine.folder, "limited");
  machine.write(
    limited,
    `#!/bin/sh\nulimit -f ${FILE_LIMIT_BYTES / 512}\nexec env --block-signal=XFSZ '${host.program()}' "$@"\n`,
  );
  chmodSync(limited, 0o755);
  desk.started = serve({ program: () => limited }, machine);
  return {
    fill(store) {
      store.probe();
      store.query("PRAGMA wal_autocheckpoint = 0");
      store.execute(`CREATE TABLE ballast AS SELECT zeroblob(${FILE_LIMIT_BYTES})`);
    },
    free(store) {
      store.execute("DROP TABLE ballast");
      store.query("PRAGMA wal_checkpoint(TRUNCATE)");
    },
  };
}

/** Has the main session start three children, two in the background. `pace` is awaited before every later reply. */
export function castThreeChildren(world, pace = async () => {}) {
  const paced = (text) => () => pace().then(() => ({ text }));
  return cast(world.model, {
    main: [{ calls: [background("one"), background("two"), task("three")] }, paced("Done.")],
    ...Object.fromEntries(["one", "two", "three"].map((name) => [name, [paced(`RESULT of ${name}`)]])),
  });
}

/** Checks that each of the session's tasks has ended, and is reported exactly once in `text`. */
export function expectEachReportedOnce(world, sessionId, text) {
  const tasks = world.store.records("task").list(sessionId);
  const found = tasks.map(({ id, description, endedAt }) => ({
    ended: Boolean(endedAt),
    reports: occurrences(text, `Task "${description}" (task_id ${id})`),
    results: occurrences(text, `RESULT of ${description}`),
  }));
  expect(found).toEqual(tasks.map(({ status }) => ({ ended: true, reports: 1, results: Number(status === "done") })));
  return tasks;
}
