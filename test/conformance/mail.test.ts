import { expect } from "vitest";
import { Inbox } from "../../src/core/gate/inbox.ts";
import { onEachHost } from "../harness/real-hosts/world.ts";
import { occurrences } from "../harness/replies/children.ts";
import { soon } from "../harness/time.ts";

onEachHost(
  (scenario) => {
    scenario("waiting mail goes with the next prompt, and the host's history shows that it arrived", async (world) => {
      world.model.script({ text: "Done." });
      const chat = await world.chat();
      await chat.say("first");
      const inbox = new Inbox(world.store);
      inbox.post(chat.id, { source: "test", text: "A letter.", wake: "quiet" });

      await chat.say("second");
      expect(world.model.requests.at(-1).news).toContain("A letter.");
      await chat.say("third");
      await soon(() => expect([inbox.waiting(chat.id), inbox.inDoubt(chat.id)]).toEqual([[], []]));
      expect(occurrences(world.model.requests.at(-1).text, "A letter.")).toBe(1);
    });
  },
  ["opencode-1", "opencode-2", "codex", "claude", "pi"],
);
