import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, vi } from "vitest";

/** What the simulation puts in place of the operating system. SQLite is real, but in memory. */
const machine = vi.hoisted(() => ({ folder: "", pid: 1, diskIsFull: false, listeners: new Set(), ring: () => {} }));

vi.mock("../../src/core/system/owner.ts", () => ({
  thisProcess: () => ({ pid: machine.pid, started: "" }),
  isAlive: ({ pid }) => pid === machine.pid,
}));

vi.mock("../../src/core/system/log.ts", () => ({ log: () => {} }));

vi.mock("../../src/core/store/bells.ts", () => ({
  Bells: class {
    ring = (topic) => topic === "inbox" && machine.ring();
    listen(_topic, listener) {
      machine.listeners.add(listener);
      return () => machine.listeners.delete(listener);
    }
  },
}));

vi.mock("../../src/core/store/database.ts", async (original) => {
  const { Database } = await original();
  const shared = new Database(":memory:");
  return {
    // One database outlasts every process, as none is killed inside a transaction.
    Database: class {
      all = (sql, values) => shared.all(sql, values);
      rollBack = () => shared.rollBack();
      run(sql, values) {
        if (machine.diskIsFull && /^(INSERT|DELETE)/.test(sql)) throw new Error("database or disk is full");
        shared.run(sql, values);
      }
    },
  };
});

/** Gives the tests of a file a simulated machine, with these settings and a clock that only they move. */
export function useMachine(settings) {
  beforeAll(() => {
    machine.folder = mkdtempSync(join(tmpdir(), "belay-simulation-"));
    for (const name of ["HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME"]) vi.stubEnv(name, machine.folder);
    mkdirSync(join(machine.folder, "belay"));
    writeFileSync(join(machine.folder, "belay", "belay.jsonc"), JSON.stringify(settings));
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] });
  });
  afterAll(() => {
    vi.useRealTimers();
    vi.unstubAllEnvs();
    rmSync(machine.folder, { recursive: true });
  });
  return machine;
}
