import { expect } from "vitest";
import { onEachHost } from "../harness/real-hosts/world.ts";
import { stall } from "../harness/replies/calls.ts";
import { cast, task } from "../harness/replies/children.ts";

const done = { text: "Done." };

// These flags end in Belay's own store, so one host shows them.
onEachHost(
  (scenario, host) => {
    scenario("--allow covers a child too, and --max-cost and --max-time end a run", async (world) => {
      world.configureHost({ permission: { external_directory: "ask" } });
      world.write({ "../outside.txt": "OUTSIDE_TEXT" });
      const of = cast(world.model, {
        main: [task("kid"), { ...host.shell("true"), inputTokens: 100_000 }],
        kid: [host.read(`${world.project}/../outside.txt`), done],
      });
      const costly = await world.run(["--allow", "all", "--max-cost", "0.05", "work"]);
      expect([of("kid")[1].news, costly.result.refused]).toEqual([expect.stringContaining("OUTSIDE_TEXT"), []]);
      expect([costly.code, costly.result.reason]).toEqual([1, expect.stringContaining("budget of $0.05 is used up")]);
      expect(costly.result.cost).toBeGreaterThanOrEqual(0.05);
      expect(of("main")).toHaveLength(2);

      world.model.script(stall);
      const slow = await world.run(["--max-time", "500ms", "work"]);
      expect([slow.code, slow.result.reason]).toEqual([1, expect.stringContaining("budget of 0.5 s is used up")]);
    });

    scenario("belay models tries -m and --profile, and only --use switches the project", async (world) => {
      world.configureHost({}, ["m", "cheap", "other"]);
      world.configure({ model_profiles: { thrifty: { model: "mock/cheap" } } });
      const chat = await world.chat();
      const { url } = await world.desk.server();
      const models = (...flags) =>
        world.belay(["models", "--attach", url, "--json", ...flags], { env: { OPENCODE_SERVER_PASSWORD: "test" } });
      const shown = async (...flags) => {
        const { profile, agents } = JSON.parse((await models(...flags)).stdout);
        return [profile, agents[0].model];
      };
      const asked = async () => {
        await (await world.chat()).say("hi");
        return world.model.requests.at(-1).body.model;
      };
      await chat.say("hi");

      expect(await shown("-m", "mock/other")).toEqual([null, "mock/other"]);
      expect(await shown("--profile", "thrifty")).toEqual(["thrifty", "mock/cheap"]);
      expect(await models("--use", "thrift")).toMatchObject({ code: 2, stderr: expect.stringContaining("thrifty") });
      expect(await asked()).toBe("m");
      expect(await shown("--use", "thrifty")).toEqual(["thrifty", "mock/cheap"]);
      expect(await asked()).toBe("cheap");
      expect(await shown("--use", "none")).toEqual([null, "mock/m"]);
      expect(await asked()).toBe("m");
    });
  },
  ["opencode-2"],
);
