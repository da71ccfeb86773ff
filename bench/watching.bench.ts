import { test, vi } from "vitest";
import { notifications } from "../src/features/notifications/index.ts";
import { watch } from "../src/features/watch/index.ts";
import { tempProject } from "../test/harness/in-process/index.ts";
import { Services } from "../test/harness/mocks/services.ts";
import { report, timedRuns } from "./report.ts";

const USAGE = { input: 900, output: 50, reasoning: 0, cacheRead: 8000, cacheWrite: 0, cost: 0.01 };

test.each([100, 10_000, 100_000])("views of a journal with %i entries", async (entries) => {
  const project = tempProject();
  await project.commit();
  const { belay, session } = project.open([watch]);
  await belay.onPrompt(session, "work");
  for (let agent = 0; agent < entries / 100; agent++) {
    const child = belay.session(`child-${agent}`, session);
    await belay.onPrompt(child, `task ${agent}`);
    belay.store.transaction(() => {
      for (let step = 0; step < 49; step++) {
        belay.journal.add(child, "tool", { name: "read", summary: `src/${step}.ts` });
        belay.journal.add(child, "usage", { ...USAGE, agent: "explore", model: "mock/m" });
      }
    });
    await belay.gate.turnEnded(child, { kind: "finished", reply: "" });
  }
  for (const args of [["status"], ["report", "--html"]]) {
    report(`${entries} entries: belay ${args.join(" ")}`, await timedRuns(3, () => project.belay(args)));
  }

  const closed = new AbortController();
  let drawn = () => {};
  await watch.sidebar(belay, session.id, { width: 36, closed: closed.signal, draw: () => drawn(), notice() {} });
  const redraw = () =>
    new Promise((resolve) => {
      drawn = resolve;
      belay.journal.add(session, "tool", { name: "read", summary: "" });
    });
  // The incumbent's sidebar refreshes once a second, which is a mean wait of 500 ms.
  report(`${entries} entries: event to sidebar`, await timedRuns(11, redraw), { target: 250 });
  closed.abort();
});

test("notice and reply", async () => {
  const services = await Services.start();
  const openclaw = { enabled: true, replyListener: { ...services.settings("telegram"), pollIntervalMs: undefined } };
  const project = tempProject({ "~/.config/belay/belay.jsonc": { openclaw, notification: { desktop: false } } });
  let relayed = () => {};
  const { belay, session } = project.open([notifications], { relay: async () => relayed() });
  const notify = async (run) => {
    await belay.onPrompt(session, "work");
    await belay.gate.turnEnded(session, { kind: "finished", reply: "Done." });
    await vi.waitUntil(() => services.posts.telegram[run], { interval: 1 });
  };
  report("prompt and turn's end to Telegram notice", await timedRuns(5, notify));
  const reply = () =>
    new Promise((resolve) => {
      relayed = resolve;
      services.write("telegram", "go on", { to: services.posts.telegram[0] });
    });
  // The incumbent polls every 3 s, which is a mean wait of 1,500 ms.
  report("Telegram reply to session", await timedRuns(1, reply), { target: 750 });
});
