import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect } from "vitest";
import { anchorOf, replace } from "../harness/anchors.ts";
import { todos } from "../harness/calls.ts";
import { background, cast, occurrences } from "../harness/team.ts";
import { onEachHost } from "../harness/world.ts";

const done = { text: "Done." };

onEachHost((scenario, host) => {
  /** Reads, edits, delegates and is continued, all of which need the store. Gives the last request. */
  async function work(world, chat) {
    world.write({ "a.txt": "old\n" });
    const edit = ({ text }) => ({
      tool: "edit",
      args: { [host.fileArgument]: "a.txt", edits: [replace(anchorOf(text, "old"), ["new"])] },
    });
    cast(world.model, {
      main: [host.read("a.txt"), edit, { calls: [todos({ a: "pending" }), background("kid")] }, done],
      kid: [{ text: "RESULT of kid" }],
    });
    await chat.send("work");
    const last = await world.model.request(({ text }) => text.includes("RESULT of kid") && text.includes("still open"));
    expect([world.read("a.txt"), occurrences(last.text, "RESULT of kid")]).toEqual(["new\n", 1]);
    expect(world.read("~/.local/state/belay/belay.log")).toContain("Belay cannot use its store");
    return last;
  }

  // These come first, while no other scenario's project has the store open.
  const damages = {
    corrupt: (bytes) => bytes.fill("x"),
    // SQLite only reads a file whose header names a later version. Unlike a file's mode, that binds root too.
    "read-only": (bytes) => bytes.fill(3, 18, 19),
  };
  for (const [kind, damage] of Object.entries(damages)) {
    scenario(`with a ${kind} store the host works on, and belay run says why it cannot`, async (world) => {
      const { store } = world;
      const sound = `${world.project}.db`;
      store.probe();
      store.execute("VACUUM INTO ?", sound);
      store.close();
      const removeStore = () => ["", "-wal", "-shm"].map((end) => rmSync(store.file + end, { force: true }));
      removeStore();
      writeFileSync(store.file, damage(readFileSync(sound)));
      world.write({ ".belay/belay.jsonc": { checks: ["true"] } });

      await work(world, await world.chat());
      const run = await world.belay(["run", "work"]);
      expect([run.code, run.stderr]).toEqual([1, expect.stringContaining(`cannot use its store ${store.file}`)]);
      removeStore();
    });
  }
});
