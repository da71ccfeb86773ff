import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { Journal } from "./journal.ts";
import { prune } from "./prune.ts";
import { RETENTION_MS, Store } from "./store.ts";

function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "belay-store-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

test("a failed transaction leaves nothing behind", () => {
  const store = new Store(temporaryFolder());
  const notes = store.records("note");
  notes.put("a", "scope", { text: "'); DROP TABLE records; --" });
  const failing = () => {
    notes.delete("a");
    throw new Error("stop");
  };
  expect(() => store.transaction(failing)).toThrow("stop");
  expect(notes.list("scope")).toEqual([{ text: "'); DROP TABLE records; --" }]);
});

test("a store from a newer Belay is refused", () => {
  const folder = temporaryFolder();
  new Store(folder).execute("PRAGMA user_version = 99");
  expect(() => new Store(folder).records("note").list()).toThrow("a newer Belay");
});

test("while the disk is full, records wait in memory, and are saved once there is room", async () => {
  const folder = temporaryFolder();
  const faults = [];
  const store = new Store(folder, (fault) => faults.push(fault));
  const [notes, onDisk] = [store, new Store(folder)].map((each) => each.records("note"));
  const long = "x".repeat(100_000);
  for (const id of ["kept", "deleted"]) notes.put(id, "scope", id);
  store.query("PRAGMA max_page_count = 1");
  notes.put("long", "scope", long);
  notes.delete("deleted");
  await Promise.resolve();
  expect(faults).toEqual([expect.stringContaining("full")]);
  expect([notes.list("scope"), notes.list("other"), onDisk.list()]).toEqual([["kept", long], [], ["kept", "deleted"]]);

  store.query("PRAGMA max_page_count = 1000");
  notes.put("later", "scope", "later");
  expect(onDisk.list()).toEqual(["kept", long, "later"]);
});

test("old history and passing records are deleted, but not a tree that is in use, nor a lasting record", () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const store = new Store(temporaryFolder());
  const journal = new Journal(store);
  const [passing, lasting] = [store.records("view", { passing: true }), store.records("goal")];
  const use = (id) => {
    journal.add({ id, root: { id } }, "notice", { text: "" });
    for (const records of [passing, lasting]) records.put(id, "", id);
  };
  for (const id of ["old", "used"]) use(id);
  vi.advanceTimersByTime(RETENTION_MS + 1);
  use("used");
  prune(store);
  expect([journal.read("old").length, journal.read("used").length]).toEqual([0, 2]);
  expect([passing.list(), lasting.list()]).toEqual([["used"], ["old", "used"]]);
});

test("a new store opens while another process is creating it", async () => {
  const store = new Store(temporaryFolder());
  const script = `const other = new (require("libsql"))(process.argv[1]);
    other.exec("BEGIN IMMEDIATE"); console.log("locked"); setTimeout(() => other.exec("COMMIT"), 300)`;
  await once(spawn(process.execPath, ["-e", script, store.file]).stdout, "data");
  store.records("note").put("a", "scope", "kept");
  expect(store.records("note").list()).toEqual(["kept"]);
});
