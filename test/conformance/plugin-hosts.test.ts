import { join } from "node:path";
import { expect } from "vitest";
import { onEachHost } from "../harness/real-hosts/world.ts";
import { stall, viaGateway } from "../harness/replies/calls.ts";
import { after, cast } from "../harness/replies/children.ts";

const done = { text: "Done." };
const propose = (command) => viaGateway("update_goal", { criteria: [{ description: "it works", command }] });
const status = async (world) => JSON.parse((await world.belay(["goal", "status", "--json"])).stdout);

onEachHost(
  (scenario, host) => {
    const make = host.shell("touch made");

    scenario("a command starts a goal, an interrupt pauses it, and a finished one accepts no offer", async (world) => {
      const offer = { text: "That is all. Shall I also add tests? I can go on." };
      world.model.script(stall, done, done, make, offer);
      const chat = await world.chat();
      await chat.send(`${host.command("ulw-loop")} --check "test -f made" make the file`);
      expect((await world.model.request(0)).news).toMatch(/make the file.*test -f made/s);
      await chat.abort();
      expect((await chat.say("unrelated")).status).not.toBe("unfinished");
      await chat.idle();
      expect((await chat.command("ulw-loop", "status", { until: "notice" })).text).toContain("Goal (paused)");
      await chat.idle();
      expect(world.model.requests).toHaveLength(2);

      expect((await chat.command("ulw-loop", "resume")).status).toBe("done");
      expect(await status(world)).toMatchObject({ status: "complete", verified: true });
      for (const next of [chat, await world.chat()]) {
        await next.say("what did you change?");
        await next.idle();
        expect(world.model.requests.at(-1).news).not.toMatch(/Belay runs these|hook_prompt|Stop hook/);
      }
      expect(world.model.requests).toHaveLength(7);
    });

    scenario(
      "a run outlasts the host's cap on continuations, and a second one counts only its own tokens",
      async (world) => {
        world.configure({ continuation: { max_stalled_rounds: 11 } });
        const env = { GREETING: "from the caller" };
        const { code, result } = await world.run(["--check", "echo $GREETING; test -f made", "make it"], { env });
        expect([code, world.model.requests.length]).toEqual([1, 12]);
        expect(result.checks[0].output).toBe(env.GREETING);

        world.model.script(make, done);
        const resumed = await world.belay(["goal", "resume", "--json", "--model", "other-model"]);
        const { sessionId } = result;
        expect(JSON.parse(resumed.stdout)).toMatchObject({ verified: true, sessionId, tokens: { output: 20 } });
        expect(world.model.requests.at(-1).body.model).toBe("other-model");
        expect((await world.run(["--session-id", "00000000-0000-4000-8000-000000000000", "hi"])).code).toBe(2);
      },
    );
  },
  ["codex", "claude"],
);

onEachHost(
  (scenario, host) => {
    scenario("a model's check stays in the sandbox, and the user's does not", async (world) => {
      world.configureHost({ sandbox_mode: "read-only" });
      const config = world.read("~/.codex/config.toml");
      world.model.script(propose("touch by-model"), viaGateway("update_goal", { blocked: "read-only" }), done);
      const { result } = await world.run(["--check", "touch by-user", "ulw go"]);
      expect(result.checks.map(({ passed }) => passed)).toEqual([true, false]);
      expect([world.exists("by-user"), world.exists("by-model")]).toEqual([true, false]);

      const escalated = host.shell("touch .git/beyond", {
        sandbox_permissions: "require_escalated",
        justification: "x",
      });
      world.model.script(propose("touch .git/by-model; test -f made"), escalated, host.write("made", "x"), done);
      const allowed = await world.run(["--allow", "edits", "ulw go"]);
      expect(allowed.result).toMatchObject({ verified: true, refused: [expect.stringContaining("beyond")] });
      expect([world.exists(".git/by-model"), world.exists(".git/beyond")]).toEqual([false, false]);
      expect(world.read("~/.codex/config.toml")).toBe(config);
    });
  },
  ["codex", "codex-code-mode"],
);

onEachHost(
  (scenario, host) => {
    scenario("a model's check runs only through Bash, and its result expires with the tree", async (world) => {
      const check = "grep -q 42 answer.txt";
      await world.commit({ "answer.txt": "41", "elsewhere/answer.txt": "42" });
      const [run, fix] = [host.shell(check), host.write(join(world.project, "answer.txt"), "42")];
      const fromElsewhere = [host.shell("cd elsewhere"), run, host.shell("cd ..")];
      world.model.script(propose(check), run, ...fromElsewhere, done, fix, done, run, done);
      const { result } = await world.run(["ulw fix it"]);
      expect(world.model.requests[1].news).toContain("Run each of these with your shell tool");
      expect(world.model.requests[6].news).toContain("failed (exit 1)");
      expect(world.model.requests[8].news).toContain("Run each of these with your shell tool");
      expect(result).toMatchObject({ verified: true, checks: [{ author: "model", passedBefore: false }] });
    });

    scenario("a run waits for the result of a sub-agent that ends during its parent's last reply", async (world) => {
      const [launch, waiting] = host.delegate("explore", "ROLE:child");
      const childEnded = async () => {
        const { id } = world.store.query("SELECT root AS id FROM journal ORDER BY seq DESC LIMIT 1")[0];
        await expect.poll(() => world.journal.read(id).some(({ type }) => type === "settled")).toBe(true);
      };
      cast(world.model, { main: [launch, after(childEnded, waiting), { text: "Final." }], child: [done] });
      expect((await world.run(["explore"])).result).toMatchObject({ success: true, summary: "Final." });
    });

    scenario("a run stops at --max-cost", async (world) => {
      world.model.script({ ...host.shell("true"), inputTokens: 100_000 });
      const { code, result } = await world.run(["--max-cost", "0.01", "go on"]);
      expect([code, result.reason]).toEqual([1, expect.stringMatching(/budget/i)]);
    });

    scenario("a run is refused what the host would ask about, unless --allow covers it", async (world) => {
      world.configureHost({ permissions: {} });
      const write = host.write(join(world.project, "made"), "x");
      const attempt = async (steps, ...flags) => {
        world.model.script(...steps, viaGateway("update_goal", { blocked: "refused" }), done);
        return (await world.run([...flags, "ulw go"])).result.refused;
      };
      expect(await attempt([write, propose("touch ran")])).toEqual([expect.stringContaining("made")]);
      expect([world.exists("made"), world.exists("ran")]).toEqual([false, false]);
      expect(await attempt([write, host.shell("git tag x")], "--allow", "edits")).toEqual(["Bash git tag x"]);
      expect(world.exists("made")).toBe(true);
      expect(await attempt([host.shell("git tag x")], "--allow", "all")).toEqual([]);
    });
  },
  ["claude"],
);

onEachHost(
  (scenario, host) => {
    scenario(
      "belay run takes default_run_agent, and refuses an agent or a session that is not there",
      async (world) => {
        world.configure({ default_run_agent: "Hephaestus" });
        const { result } = await world.run(["hi"]);
        expect(world.journal.read(result.sessionId).find(({ type }) => type === "prompt").data.agent).toBe(
          "hephaestus",
        );
        expect(await world.run(["--agent", "oracel", "hi"])).toMatchObject({
          code: 2,
          stderr: expect.stringContaining('"oracle"'),
        });
        expect((await world.run(["--session-id", "none", "hi"])).code).toBe(2);
        expect(world.model.requests).toHaveLength(1);
        if (host.name === "claude") expect((await world.run(["--agent", "general-purpose", "hi"])).code).toBe(0);
      },
    );
  },
  ["codex", "claude", "pi"],
);
