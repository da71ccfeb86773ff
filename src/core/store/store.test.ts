import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Inbox } from "../gate/inbox.ts";
import { Store } from "./store.ts";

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

test.each([
  [true, []],
  [false, ["result"]],
])("after an interrupted delivery, mail is sent again only if it did not arrive (%s)", async (arrived, expected) => {
  const inbox = new Inbox(new Store(temporaryFolder()));
  inbox.post("session", { source: "child", text: "result" });
  const lost = () => Promise.reject(new Error("lost"));
  await expect(inbox.deliver("session", lost, lost)).rejects.toThrow("lost");
  const sent = [];
  await inbox.deliver(
    "session",
    async () => arrived,
    async (mail) => sent.push(...mail.map(({ text }) => text)),
  );
  expect([sent, inbox.waiting("session")]).toEqual([expected, []]);
});
