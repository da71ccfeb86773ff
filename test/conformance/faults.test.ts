import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { expect } from "vitest";
import { Inbox } from "../../src/core/gate/inbox.ts";
import { Chat, serve } from "../harness/real-hosts/chat.ts";
import { castThreeChildren, expectEachReportedOnce } from "../harness/real-hosts/faults.ts";
import { onEachHost } from "../harness/real-hosts/world.ts";
import { anchorOf, replace } from "../harness/replies/anchors.ts";
import { todos } from "../harness/replies/calls.ts";
import { background, cast, occurrences } from "../harness/replies/children.ts";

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

  scenario("on a full disk the host works on and belay run ends; with room again, all is saved", async (world) => {
    // A limit on file size would kill the host by its signal. bench/faults.bench.ts fills a real file system.
    const eachTable = (sql) => ["records", "journal"].forEach((table) => void world.store.execute(sql(table)));
    const refuse = "BEGIN SELECT RAISE(ROLLBACK, 'database or disk is full'); END";
    world.model.script(
      () => eachTable((name) => `CREATE TRIGGER full_${name} BEFORE INSERT ON ${name} ${refuse}`) ?? done,
    );
    const { code, result } = await world.run(["work"]);
    expect([code, result.reason]).toEqual([1, expect.stringContaining("cannot use its store")]);

    const chat = await world.chat();
    const { text } = await work(world, chat);
    expect(world.store.records("task").list(chat.id)).toEqual([]);
    eachTable((name) => `DROP TRIGGER full_${name}`);
    await chat.send("more");
    await world.model.request(({ news }) => news.includes("more"));
    expect(expectEachReportedOnce(world, chat.id, text)).toHaveLength(1);
  });

  scenario("a reply that is cut off or stalls never counts as the answer", async (world) => {
    const fallbacks = ["b", "c", "d"];
    world.configureHost({}, ["m", ...fallbacks]);
    world.configure({
      agents: { sisyphus: { fallback_models: fallbacks.map((id) => `mock/${id}`) } },
      runtime_fallback: { timeout_seconds: 3 },
    });
    world.model.script(...["dropped", "closed", "silent"].map((cut) => ({ text: `Half, ${cut}`, cut })), done);
    expect(await (await world.chat()).say("THE-PROMPT")).toMatchObject({ status: "done", reply: "Done." });
    expect(world.model.requests.map(({ text }) => occurrences(text, "THE-PROMPT"))).toEqual([1, 1, 1, 1]);
  });

  scenario(
    "of two hosts on one project, only the one that the user last spoke in gets a session's mail",
    async (world) => {
      const first = await world.chat();
      const of = castThreeChildren(world);
      await first.say("work");
      const other = await serve(host, world.machine);
      try {
        const second = await Chat.open(world, other, first.id);
        world.model.script(host.shell("sleep 0.5"), done);
        const settled = second.say("go on");
        await world.model.request(({ news }) => news.includes("go on"));
        new Inbox(world.store).post(first.id, { source: "test", text: "LETTER" });
        await settled;
        second.close();
      } finally {
        await other.stop();
      }
      const later = of("main").filter(({ text }) => text.includes("go on"));
      expect(later.map(({ text }) => occurrences(text, "LETTER"))).toEqual([0, 1]);
      expect(expectEachReportedOnce(world, first.id, later[1].text)).toHaveLength(3);
    },
  );
});
