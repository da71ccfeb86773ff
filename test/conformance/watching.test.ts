import { cpSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { packageRoot } from "../../src/core/system/paths.ts";
import { onEachHost } from "../harness/real-hosts/world.ts";
import { background, cast } from "../harness/replies/children.ts";
import { Terminal } from "../harness/terminal.ts";
import { soon } from "../harness/time.ts";

const done = { text: "Done." };

/** The hosts load code beneath `node_modules`, where an installed copy is, in another way than a clone's. */
async function installAsPackage({ machine }) {
  const copy = join(machine.home, "lib/node_modules/belay-harness");
  for (const name of ["dist", "package.json"]) cpSync(join(packageRoot(), name), join(copy, name), { recursive: true });
  symlinkSync(join(packageRoot(), "node_modules"), join(copy, "node_modules"));
  rmSync(join(machine.home, ".config/opencode/opencode.json"));
  await machine.start(process.execPath, [join(copy, "dist/cli.js"), "install", "--host", "opencode", "--yes"]).done;
}

onEachHost((scenario, host) => {
  scenario(
    "the sidebar follows a goal and its agents, `belay stop` ends them, and the report tells all",
    async (world) => {
      const requestsOf = cast(world.model, {
        main: [
          background("survey"),
          background("review"),
          { text: "Waiting." },
          { text: "Still waiting." },
          host.shell("echo yes > made"),
          done,
        ],
        survey: [host.shell("sleep 600")],
        review: [host.shell("sleep 601")],
      });
      world.configure({ budget: { max_cost: 5 } });
      await installAsPackage(world);
      const command = host.name === "opencode-1" ? [host.program(), "."] : [host.program(), "--standalone"];
      const terminal = await Terminal.open(world.machine, world.project, command);
      onTestFinished(terminal.close);
      const enter = async (text) => {
        terminal.type(text);
        await terminal.shows(text);
        terminal.press("Enter");
      };
      await terminal.shows(/Sisyphus/i);
      await enter('/ulw-loop --check "test -f made" make the file');

      const working = [
        /Belay working/,
        /Goal active/,
        /→ waiting for its agents/,
        /✗ test -f made failed/,
        /● general · m/,
        /→ \w+ sleep 600/,
        /→ \w+ sleep 601/,
        /of \$5 budget/,
      ];
      await terminal.shows(...working);
      const { stdout } = await world.belay(["status"]);
      for (const pattern of working) expect(stdout).toMatch(pattern);

      expect(await world.belay(["stop"])).toMatchObject({ code: 0, stdout: expect.stringContaining("Stopped") });
      await terminal.shows(/Belay stopped/, /Goal paused/, /■ general · m/);
      const sleepers = () => world.machine.running("sleep 60");
      await soon(() => expect(sleepers()).toEqual([]));

      await enter("/ulw-loop resume");
      await terminal.shows("Goal (complete, verified)");
      await terminal.shows(/Belay done/, /Goal verified/, /✓ test -f made/);
      const report = JSON.parse((await world.belay(["report", "--json"])).stdout);
      expect(report).toMatchObject({
        status: "done",
        verified: true,
        changes: [{ path: "made", added: 1, removed: 0 }],
        checks: [{ command: "test -f made", verifies: true }],
      });
      expect(report.usage[0]).toMatchObject({ agent: "sisyphus", requests: requestsOf("main").length });
      expect(report.models.map(({ agent }) => agent)).toEqual(expect.arrayContaining(["sisyphus", "general"]));
    },
  );
});

onEachHost(
  (scenario, host) => {
    scenario("status, stop and report need no sidebar", async (world) => {
      let release = () => {};
      const released = new Promise((resolve) => (release = resolve));
      world.model.script(host.shell("echo yes > made"), () => released.then(() => host.shell("touch late")), done);
      const chat = await world.chat();
      await chat.send("make the file");
      await world.model.request(1);
      expect((await world.belay(["status"])).stdout).toContain("Belay working");
      expect((await world.belay(["stop"])).code).toBe(0);
      release();
      await chat.idle();
      expect(world.exists("late")).toBe(false);
      const report = JSON.parse((await world.belay(["report", "--json"])).stdout);
      expect(report).toMatchObject({ title: "make the file", status: "aborted", changes: [{ path: "made" }] });
    });
  },
  ["codex", "claude"],
);
