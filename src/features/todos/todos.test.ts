import { expect, test } from "vitest";
import { startBelay } from "../../../test/harness/in-process/index.ts";
import { todos as list } from "../../../test/harness/replies/calls.ts";
import { todos } from "./index.ts";

test("todos that Belay gave up on do not follow each later answer, but come back with the work", async () => {
  const host = startBelay([todos]);
  const say = (text, ...replies) => {
    host.script(() => replies.shift() ?? { text: "I cannot." });
    return host.say(text);
  };
  expect((await say("work", list({ "test on a phone": "pending" }))).status).toBe("unfinished");
  const sent = host.sent.length;
  expect((await say("what is in a.txt", { tool: "read", args: { path: "a.txt" } })).status).toBe("done");
  expect(host.sent).toHaveLength(sent);
  expect((await say("go on", { tool: "bash", args: { command: "make" } })).status).toBe("unfinished");
});
