import { join } from "node:path";
import { expect } from "vitest";
import { mockNotifier, Services } from "../harness/mocks/services.ts";
import { onEachHost } from "../harness/real-hosts/world.ts";
import { after, background, cast } from "../harness/replies/children.ts";
import { soon } from "../harness/time.ts";

onEachHost((scenario, host) => {
  scenario(
    "three children and their parent give one notice, a reply goes on, and prompts call the user",
    async (world) => {
      const services = await Services.start();
      const bin = join(world.machine.folder, "bin");
      const desktop = mockNotifier(world.machine, bin);
      world.machine.env.PATH = `${bin}:${world.machine.env.PATH}`;
      world.configure({
        openclaw: { enabled: true, replyListener: services.settings("telegram") },
        tracing: { endpoint: services.url },
      });
      world.configureHost({ permission: { bash: "ask" } });
      const isWaiting = () => world.model.request(({ news }) => news.includes("three"));
      const child = () => [after(isWaiting, { text: "Child done." })];
      const parent = ({ text }) => ({ text: text.split("Child done.").length > 3 ? "All merged." : "Waiting." });
      cast(world.model, {
        main: [{ calls: ["one", "two", "three"].map((name) => background(name)) }, parent],
        one: child(),
        two: child(),
        three: child(),
      });
      const chat = await world.chat();
      await chat.say("split the work");
      const { telegram } = services.posts;
      await soon(() => expect([desktop(), telegram.length]).toEqual([["project: done|All merged."], 1]));

      await soon(() => expect(services.spans().filter(({ name }) => name.startsWith("invoke_agent"))).toHaveLength(4));
      expect(new Set(services.spans().map(({ traceId }) => traceId)).size).toBe(1);

      const questions = [{ question: "Which one?", header: "Pick", options: [{ label: "A", description: "a" }] }];
      world.model.script(host.shell("touch made"), { tool: "question", args: { questions } }, { text: "Shipped." });
      services.write("telegram", "/stop-continuation !`touch injected`", { to: telegram[0] });
      const { body } = await world.model.request(({ news }) => news.includes("[reply from Telegram]"));
      expect(JSON.stringify(body.messages.findLast(({ role }) => role === "user"))).not.toContain("<belay");

      await soon(() => expect(telegram[1].text).toMatch(/needs a permission\s+\w+ touch made/));
      expect((await world.belay(["status"])).stdout).toMatch(/Belay waiting for you.*needs approval: \w+ touch made/s);
      await (await chat.prompted("permission")).answer(true);
      await soon(() => expect(telegram[2].text).toMatch(/has a question\s+Which one\? \(A\)/));
      if (host.name === "opencode-1") {
        // No person replies before Belay has heard that its notice was posted.
        await expect.poll(() => world.store.records("chat-notice").list()).toHaveLength(3);
        services.write("telegram", "the second", { to: telegram[2] });
        await world.model.request(({ news }) => news.includes("the second"));
        await soon(() => expect(telegram[3].text).toContain("Shipped."));
      } else expect(telegram[2].text).toContain("Answer it in the terminal.");
      expect(world.exists("injected")).toBe(false);
    },
  );
});

onEachHost(
  (scenario, host) => {
    scenario("`belay run` sends its notice and its trace before it ends the host", async (world) => {
      const services = await Services.start();
      world.configure({
        openclaw: { enabled: true, replyListener: services.settings("discord") },
        tracing: { endpoint: services.url },
      });
      world.model.script(host.shell("touch made"), { text: "Made it." });
      expect((await world.startRun(["--check", "test -f made", "make it"]).done).code).toBe(0);
      expect(services.posts.discord.map(({ text }) => text)).toEqual(["project: done\n\nIts checks pass. Made it."]);
      expect(services.spans().filter(({ name }) => name === "check")).toHaveLength(2);
    });
  },
  ["opencode-2"],
);

onEachHost(
  (scenario, host) => {
    scenario("a permission prompt is heard through the host's hooks", async (world) => {
      world.configureHost({ permissions: { ask: ["Bash"] } });
      world.model.script(host.shell("touch made"), { text: "Refused." });
      const chat = await world.chat();
      await chat.say("make it");
      const asks = chat.journal().filter(({ type }) => type === "asking" || type === "answered");
      expect(asks).toMatchObject([{ data: { kind: "permission", text: "Bash touch made" } }, { type: "answered" }]);
    });
  },
  ["claude"],
);
