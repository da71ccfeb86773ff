import { expect, onTestFinished, test, vi } from "vitest";
import { startBelay } from "../../../test/harness/in-process/index.ts";
import { Machine } from "../../../test/harness/machine.ts";
import { stall } from "../../../test/harness/replies/calls.ts";
import { after, cast, task } from "../../../test/harness/replies/children.ts";
import { Terminal } from "../../../test/harness/terminal.ts";
import { soon } from "../../../test/harness/time.ts";
import { features } from "../index.ts";

/** Belay in the first pane of a tmux of its own. */
async function inTmux(settings, columns = 400) {
  const machine = new Machine();
  const terminal = await Terminal.open(machine, machine.home, ["sleep", "600"], { columns, rows: 60 });
  onTestFinished(() => terminal.close().then(() => machine.remove()));
  const host = startBelay(features, settings);
  vi.stubEnv("TMUX", `${terminal.socket},1,0`);
  vi.stubEnv("TMUX_PANE", "%0");
  const panes = (format) => terminal.run("list-panes", "-a", "-F", format).trim().split("\n");

  /** Runs two children until `look` passes. */
  async function whileWorking(look) {
    const seen = soon(look);
    const step = after(
      seen.catch(() => {}),
      { text: "ok" },
    );
    cast(host, { main: [{ calls: [task("one"), task("two")] }, { text: "Done." }], one: [step], two: [step] });
    await Promise.all([seen, host.say("go")]);
  }
  return { host, terminal, panes, whileWorking };
}

test.each([
  ["main-vertical", ["0,0 280", "281,0 119", "281,30 119"]],
  ["main-horizontal", ["0,0 400", "0,43 199", "200,43 200"]],
  ["tiled", ["0,0 199", "200,0 200", "0,30 400"]],
  ["even-horizontal", ["0,0 132", "133,0 132", "266,0 134"]],
  ["even-vertical", ["0,0 400", "0,20 400", "0,40 400"]],
])("the %s layout", async (layout, places) => {
  const { panes, whileWorking } = await inTmux({ tmux: { enabled: true, layout, main_pane_size: 70 } });
  const now = () => panes("#{pane_left},#{pane_top} #{pane_width}");
  await whileWorking(() => expect(now()).toEqual(places));
  await soon(() => expect(now()).toEqual(["0,0 400"]));
});

test.each([
  ["window", 400, ["$0 @0", "$0 @1", "$0 @1"]],
  ["session", 400, ["$0 @0", "$1 @1", "$1 @1"]],
  ["inline", 150, ["$0 @0", "$0 @1", "$0 @1"]],
])("with %s isolation in %i columns, the user's window stays whole", async (isolation, columns, places) => {
  const { panes, whileWorking } = await inTmux({ tmux: { enabled: true, isolation } }, columns);
  await whileWorking(() => expect(panes("#{session_id} #{window_id}")).toEqual(places));
  await soon(() => expect(panes("#{pane_id}")).toEqual(["%0"]));
});

test("an unfocused pane shows its child and closes with it, and the user's other pane never moves", async () => {
  const { terminal, panes, whileWorking } = await inTmux({ tmux: { enabled: true } });
  terminal.run("split-window", "-h", "-l", "77", "sleep", "600");
  const now = () => panes("#{pane_id} #{pane_active} #{pane_left} #{pane_width}x#{pane_height}");
  const before = now();
  await whileWorking(() => {
    expect(["%2", "%3"].map((id) => terminal.screen("-t", id).trim()).sort()).toEqual(["ROLE:one", "ROLE:two"]);
    expect(now()).toContain(before[1]);
  });
  await soon(() => expect(now()).toEqual(before));
});

test("tmux_visualization shows members and no other child", async () => {
  const { host, panes } = await inTmux({ team_mode: { enabled: true, tmux_visualization: true } });
  const members = [{ name: "ada", subagent_type: "general", prompt: "ROLE:kid" }];
  const of = cast(host, {
    main: [{ calls: [{ tool: "team_create", args: { inline_spec: { name: "crew", members } } }, task("kid")] }, stall],
    kid: [stall],
  });
  void host.say("go");
  await soon(() => expect([of("kid").length, ...panes("#{pane_title}").slice(1)]).toEqual([2, "ada in team crew"]));
  await host.abort(host.belay.session("main"));
  await soon(() => expect(panes("#{pane_id}")).toEqual(["%0"]));
});

test("outside tmux, the user is told once and the children work", async () => {
  const host = startBelay(features, { tmux: { enabled: true } });
  vi.stubEnv("TMUX", "");
  cast(host, { main: [{ calls: [task("one"), task("one")] }, { text: "Done." }], one: [{ text: "ok" }] });
  expect((await host.say("go")).status).toBe("done");
  await soon(() => expect(host.notices.filter((text) => text.includes("tmux"))).toHaveLength(1));
});
