import { expect, test } from "vitest";
import { startBelay, tempProject } from "../../../test/harness/in-process/index.ts";
import { viaGateway } from "../../../test/harness/replies/calls.ts";
import { after, cast } from "../../../test/harness/replies/children.ts";
import { soon } from "../../../test/harness/time.ts";
import { features } from "../index.ts";
import { monitors } from "./index.ts";

test("a flood is reported in one bounded message, once the turn has ended", async () => {
  const host = startBelay(features, { monitor: { batch_max_lines: 2 } });
  const command = "seq 100000; printf '\\033[31mlast 77\\033[0m'";
  const ended = () => soon(async () => expect(await call("monitor_list")).toContain("No monitor"));
  const call = async (tool, args = {}) => {
    const found = host.belay.kit.rareTools.find(({ name }) => name === tool);
    return found.execute(found.input.parse(args), { session: host.belay.session("main") });
  };
  const of = cast(host, {
    main: [
      viaGateway("monitor_start", { command, match_pattern: "77$", label: "count" }),
      after(ended, { tool: "other" }),
      { text: "ok" },
    ],
  });
  await host.say("go");
  expect(of("main").map(({ news }) => news.includes("exited with 0"))).toEqual([false, false, false, true]);
  expect(of("main")[3].news).toMatch(/>\n77\n177\n<\/output>\n999 more lines matched/);
  expect(await call("monitor_output", { monitor_id: "m1", stream: "matched", limit: 1 })).toContain("100001 last 77\n");
});

test("a monitor keeps to the rules and limits, and an abort ends its command", async () => {
  const settings = { monitor: { max_monitors_per_session: 1, allowed_commands: ["sleep"] } };
  const project = tempProject({ "~/.config/belay/belay.jsonc": settings });
  const { call, belay, session } = project.open([monitors], { abort: async () => {} });
  const alive = () => JSON.stringify(project.machine.running());
  const start = (command, options) => call("monitor_start", { command }, options);
  await expect(start("sleep 1; touch x")).rejects.toThrow("may run only sleep");
  await expect(start("sleep 1", { refuse: ({ kind }) => kind === "shell" })).rejects.toThrow("refused");
  await start("sleep 604");
  await expect(start("sleep 1")).rejects.toThrow("Stop one first");
  await soon(() => expect(alive()).toContain("sleep 604"));
  await belay.onPrompt(session, "go");
  await belay.gate.interrupt(session, "Interrupted.");
  await soon(() => expect(alive()).not.toContain("sleep 604"));
  expect(await call("monitor_list", { include_exited: true })).toContain("was stopped");
});

test("a pattern that backtracks ends its monitor, not the host", async () => {
  const { call } = tempProject().open([monitors]);
  await call("monitor_start", { command: `echo ${"a".repeat(60)}b`, match_pattern: "^(a+)+$" });
  await soon(async () => expect(await call("monitor_list", { include_exited: true })).toContain("too slow"));
});
