import { expect } from "vitest";
import { onEachHost } from "../harness/real-hosts/world.ts";

const bare = { alone: true, installed: false };

onEachHost(
  (scenario) => {
    scenario(
      "installs under a path with backslashes, trusts hooks only when told, and leaves nothing behind",
      async (world) => {
        const file = "~/.codex/config.toml";
        const before = `# Mine\napproval_policy = "on-request" # Keep\n${world.read(file)}`;
        const state = `${world.machine.home}/C:\\Users\\new "user"`;
        world.write({ [file]: before });
        world.machine.env.XDG_STATE_HOME = state;
        const belay = async (...args) => (await world.belay([...args, "--host", "codex", "--yes"])).stdout;
        expect((await world.run(["hi"])).result.reason).toContain("belay install --host codex");

        expect(await belay("install")).toContain("/hooks");
        expect(world.read(file)).not.toContain("trusted");
        expect((await world.run(["hi"])).result.reason).toContain("--trust-hooks");
        expect(world.model.requests).toEqual([]);

        expect(await belay("install", "--trust-hooks")).toContain("hooks are trusted");
        expect(world.read(file).startsWith(before)).toBe(true);
        expect(world.read(file).slice(before.length)).not.toMatch(/sandbox|approval|network|trust_level/);
        expect(await world.sh("codex plugin marketplace list")).toContain(`${state}/belay/marketplace`);
        expect((await world.run(["hi"])).result.success).toBe(true);

        expect(await belay("uninstall")).toContain("Removed");
        expect(world.read(file).trimEnd()).toBe(before.trimEnd());
        expect(
          await world.sh('find ~/.codex/agents ~/.codex/plugins "$XDG_STATE_HOME/belay/marketplace" -type f'),
        ).toBe("");
        expect(await belay("uninstall")).toContain("not in Codex");
      },
      bare,
    );
  },
  ["codex"],
);

onEachHost(
  (scenario) => {
    scenario(
      "runs without being installed, installs twice, and keeps the user's settings",
      async (world) => {
        const settings = () => JSON.parse(world.read("~/.claude/settings.json"));
        const before = settings();
        const belay = (...args) => world.belay([...args, "--host", "claude", "--yes"]);
        expect((await world.run(["hi"])).code).toBe(0);
        expect(settings()).toEqual(before);

        for (const flags of [[], ["--trust-hooks"]]) expect((await belay("install", ...flags)).code).toBe(0);
        const added = { enabledPlugins: { "belay@belay": true }, extraKnownMarketplaces: { belay: expect.anything() } };
        expect(settings()).toEqual({ ...before, ...added });

        expect((await belay("uninstall")).stdout).toContain("Removed");
        expect(settings()).toMatchObject(before);
        expect(await world.sh("grep -rl belay@ ~/.claude/settings.json ~/.claude/plugins")).toBe("");
        expect((await belay("uninstall")).stdout).toContain("not in Claude Code");
      },
      bare,
    );
  },
  ["claude"],
);
