import { setTimeout as delay } from "node:timers/promises";
import fc from "fast-check";
import { expect } from "vitest";
import { CLI } from "../test/harness/machine.ts";
import { castThreeChildren, expectEachReportedOnce } from "../test/harness/real-hosts/faults.ts";
import { onEachHost } from "../test/harness/real-hosts/world.ts";
import { anchorOf, replace } from "../test/harness/replies/anchors.ts";

/** `KILLS=50` makes a longer sweep, and `SEED` another. */
const KILLS = Number(process.env.KILLS ?? 4);
const sweep = { numRuns: KILLS, seed: Number(process.env.SEED ?? 1), unbiased: true };
/** Each kill comes some milliseconds after one of the first requests, so that it follows the work at any speed. */
const moments = fc.sample(fc.record({ request: fc.nat(4), ms: fc.nat(250) }), sweep);

const reach = (world, { request, ms }) => world.model.request(request).then(() => delay(ms));

onEachHost((scenario, host) => {
  scenario("the host edits a file and belay run ends, when the state folder's file system fills up", async (world) => {
    const { stateFolder } = world.machine;
    const mount = 'mkdir -p "$0" && mount -t tmpfs -o size=1m tmpfs "$0" && exec "$@"';
    const onSmallDisk = (...command) =>
      world.machine.start("unshare", ["-Urm", "sh", "-c", mount, stateFolder, ...command], { cwd: world.project }).done;
    const fill = host.shell(`sh -c 'head -c 2000000 /dev/zero > ${stateFolder}/ballast'; true`);
    const edit = ({ text }) => ({
      tool: "edit",
      args: { [host.fileArgument]: "a.txt", edits: [replace(anchorOf(text, "old"), ["new"])] },
    });
    world.write({ "a.txt": "old\n" });
    world.model.script(fill, host.read("a.txt"), edit, { text: "Done." });
    const own = await onSmallDisk(
      host.program(),
      "run",
      ...(host.name === "opencode-2" ? ["--standalone"] : []),
      "work",
    );
    expect([own.code, world.read("a.txt")], own.stderr).toEqual([0, "new\n"]);

    world.model.script(fill, { text: "Done." });
    const run = await onSmallDisk(process.execPath, CLI, "run", "--allow", "all", "work");
    expect([run.code, run.stderr]).toEqual([1, expect.stringContaining("cannot use its store")]);
  });

  for (const moment of moments) {
    scenario(`kill -9 of the host, ${moment.ms} ms after request ${moment.request}`, async (world) => {
      const of = castThreeChildren(world, () => delay(100));
      const chat = await world.chat();
      await Promise.all([chat.send("work"), reach(world, moment)]);
      await world.desk.killServer();

      const resumed = await world.chat(chat.id);
      await resumed.send("Carry on");
      await world.model.request(({ text }) => text.includes("Carry on"));
      await expect.poll(() => resumed.journal().at(-1)).toMatchObject({ type: "settled", session: chat.id });
      const tasks = expectEachReportedOnce(world, chat.id, of("main").at(-1).text);
      expect(world.store.query("PRAGMA integrity_check")).toEqual([{ integrity_check: "ok" }]);
      console.log(
        `${host.name}: reported once after a kill: ${tasks.map(({ status }) => status).join(", ") || "no task"}`,
      );
    });
  }

  for (const moment of moments.slice(0, KILLS / 4)) {
    scenario(`kill -9 of belay run, ${moment.ms} ms after request ${moment.request}`, async (world) => {
      castThreeChildren(world, () => delay(100));
      const run = world.startRun(["--check", "sleep 0.2; false", "work"]);
      await reach(world, moment);
      expect(run.leftovers()).not.toEqual([]);
      run.child.kill("SIGKILL");
      await expect.poll(run.leftovers).toEqual([]);
      expect(JSON.parse((await world.belay(["goal", "status", "--json"])).stdout).status).toBe("paused");
    });
  }
});
