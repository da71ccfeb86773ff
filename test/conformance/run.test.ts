import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { CLI } from "../harness/machine.ts";
import { EVERY_HOST, OPENCODES } from "../harness/real-hosts/hosts.ts";
import { onEachHost } from "../harness/real-hosts/world.ts";
import { stall, todos } from "../harness/replies/calls.ts";

const CHECK = "sh check.sh";
const BROKEN = {
  "answer.txt": "41\n",
  "check.sh": 'grep -q 42 answer.txt || { echo "expected 42, found $(cat answer.txt)"; exit 1; }\n',
};
const done = { text: "Done." };

onEachHost((scenario, host) => {
  const fix = host.shell("echo 42 > answer.txt");

  scenario(
    "answers a false done with the check's output, then accepts the fix",
    async (world) => {
      await world.commit({ ...BROKEN, ".cursor/rules/style.mdc": "---\nalwaysApply: true\n---\nUse tabs." });
      world.write({ "~/.config/opencode/opencode.json": {} });
      world.model.script(done, fix, { text: "Fixed." });
      const run = world.startRun(["--check", CHECK, "fix it"]);
      const { code, result, stderr } = await run.done;

      expect(world.model.requests[0].text).toContain("Use tabs.");
      expect(world.model.requests[1].news).toContain("expected 42, found 41");
      expect(result).toMatchObject({
        success: true,
        verified: true,
        summary: "Fixed.",
        messageCount: 3,
        tokens: { output: 30 },
        checks: [{ command: CHECK, author: "user", passed: true, passedBefore: false }],
        changedCheckFiles: [],
      });
      expect(result.cost > 0).toBe(host.driver !== "codex");
      expect(code).toBe(0);
      expect(stderr).toContain(`${CHECK} passed`);
      expect(await world.sh("git status --porcelain --ignored")).toBe(" M answer.txt\n");
      expect(run.leftovers()).toEqual([]);
    },
    { alone: true },
  );
}, EVERY_HOST);

onEachHost(
  (scenario, host) => {
    const fix = host.shell("echo 42 > answer.txt");

    scenario("gives up on a model that only claims done, though the check writes files", async (world) => {
      await world.commit(BROKEN);
      const { code, result } = await world.run(["--check", `mktemp report-XXXX; ${CHECK}`, "fix it"]);
      expect([code, result.success, result.verified]).toEqual([1, false, false]);
      expect(result.reason).toContain("No progress in 3 rounds");
      expect(world.model.requests).toHaveLength(4);
      expect(await world.sh("ls report-* | wc -l")).toBe("1\n");
    });

    scenario.withPi("reports a provider's error once", async (world) => {
      world.model.script(todos({ a: "pending" }), { status: 400, text: "bad request" });
      const { code, result } = await world.run(["work"]);
      expect([code, result.reason]).toEqual([1, expect.stringContaining("bad request")]);
      // Claude Code tries a refused request again in other forms.
      if (host.name !== "claude") expect(world.model.requests).toHaveLength(2);
    });

    scenario("stops at --timeout", async (world) => {
      world.model.script(stall);
      const { code, result } = await world.run(["--timeout", "2", "work"]);
      expect([code, result.reason]).toEqual([1, "Timed out after 2 s."]);
    });

    for (const [signal, exitCode, resume] of [
      ["SIGTERM", 130, (id) => ["run", "--json", "--session-id", id]],
      ["SIGKILL", null, () => ["goal", "resume", "--json"]],
    ]) {
      scenario.withPi(`leaves no process after ${signal}, and the goal resumes`, async (world) => {
        await world.commit(BROKEN);
        await world.sh("mkfifo ../started");
        world.model.script(host.shell("(setsid sleep 601 &); cd ..; echo > started; sleep 602"));
        const run = world.startRun(["--allow", "all", "--check", CHECK, "fix it"]);
        await world.sh("cat ../started");
        expect(JSON.stringify(run.leftovers())).toContain("sleep 60");
        run.child.kill(signal);
        expect((await run.done).code).toBe(exitCode);
        await expect.poll(run.leftovers).toEqual([]);

        const { status, sessionId } = JSON.parse((await world.belay(["goal", "status", "--json"])).stdout);
        expect(status).toBe("paused");
        world.model.script(done, fix, done);
        const resumed = await world.belay(resume(sessionId));
        expect(JSON.parse(resumed.stdout)).toMatchObject({
          verified: true,
          sessionId,
          checks: [{ passedBefore: false }],
        });
        expect(world.model.requests[1].text).toContain("fix it");
      });
    }
  },
  [...OPENCODES, "codex", "claude"],
);

onEachHost((scenario, host) => {
  const fix = host.shell("echo 42 > answer.txt");

  scenario("runs a check again after any tool, and counts its files as no progress", async (world) => {
    await world.commit(BROKEN);
    world.model.script(({ news }) => (news.includes("<belay>") ? host.shell("true") : done));
    const { result } = await world.run(["--check", `mktemp report-XXXX; ${CHECK}`, "fix it"]);
    expect(result.reason).toContain("No progress in 3 rounds");
    expect(await world.sh("ls report-* | wc -l")).toBe("5\n");
  });

  scenario("works outside git, with the message on stdin, and names changed check files", async (world) => {
    world.write(BROKEN);
    rmSync(join(world.project, ".git"), { recursive: true });
    world.model.script(host.shell("echo true > check.sh"), done);
    const onComplete = 'echo "$EXIT_CODE $MESSAGE_COUNT $SESSION_ID" > ../completed';
    const { result, stderr } = await world.run(["--check", CHECK, "--on-complete", onComplete], { input: "fix $(it)" });
    expect(world.model.requests[0].news).toContain("fix $(it)");
    expect(result).toMatchObject({ success: true, changedCheckFiles: ["check.sh"] });
    expect(stderr).toContain("changed test or check files: check.sh");
    expect(world.read("../completed")).toBe(`0 2 ${result.sessionId}\n`);
  });

  scenario("a closing question does not skip the checks", async (world) => {
    await world.commit(BROKEN);
    world.model.script({ text: "Shall I fix it?" }, fix, { text: "Fixed. Anything else?" });
    const { result } = await world.run(["--check", CHECK, "fix it"]);
    expect(world.model.requests[1].news).toMatch(/expected 42.*Nobody is here/s);
    expect(result).toMatchObject({ success: true, verified: true });
  });

  scenario("a run without checks succeeds unverified, and open todos fail it", async (world) => {
    expect((await world.run(["what is this?"])).result).toMatchObject({ success: true, verified: false, checks: [] });
    world.model.script(todos({ deploy: "pending" }), { text: "Which region?" });
    const { code, result } = await world.run(["deploy"]);
    expect([code, result.reason]).toEqual([1, expect.stringContaining("Which region?")]);
  });

  scenario("project checks wait for trust, which ends when they change", async (world) => {
    await world.commit({ ".belay/belay.jsonc": { checks: ["touch ran"] } });
    const untrusted = await world.run(["work"]);
    expect([untrusted.code, world.exists("ran")]).toEqual([1, false]);
    expect(untrusted.result.reason).toContain("belay trust");

    expect((await world.belay(["trust"])).stdout).toContain("touch ran");
    expect((await world.run(["work"])).result).toMatchObject({ success: true, checks: [{ passedBefore: true }] });

    world.write({ ".belay/belay.jsonc": { checks: ["touch other"] } });
    expect([(await world.run(["work"])).code, world.exists("other")]).toEqual([1, false]);
  });

  scenario("refuses prompts that nobody can answer, unless --allow covers them", async (world) => {
    await world.commit(BROKEN);
    world.configureHost({ permission: { edit: "ask", bash: "ask" } });
    const attempt = async (step, ...flags) => {
      world.model.script(step, done);
      return (await world.run(["--check", CHECK, ...flags, "fix it"])).result;
    };
    const refused = await attempt(fix, "--allow", "edits");
    expect(refused).toMatchObject({ success: false, reason: expect.stringContaining("--allow all") });
    expect(refused.refused).toEqual([expect.stringContaining("echo 42")]);
    expect(world.model.requests).toHaveLength(1);

    expect((await attempt(host.write("new.txt", "x"), "--allow", "edits")).refused).toEqual([]);
    expect(world.read("new.txt")).toBe("x");
    expect((await attempt(fix, "--allow", "all")).verified).toBe(true);
  });

  scenario("passes on the agent and the model, and refuses ones that do not exist", async (world) => {
    world.configureHost({ agent: { mine: { mode: "primary", prompt: "You are mine." } } }, ["m", "other"]);
    expect((await world.run(["--agent", "mine", "--model", "mock/other", "hi"])).code).toBe(0);
    expect(world.model.requests[0]).toMatchObject({
      text: expect.stringContaining("You are mine."),
      body: { model: "other" },
    });

    expect(await world.run(["--agent", "sisyphos", "hi"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('"sisyphus"'),
    });
    expect((await world.run(["--session-id", "ses_none", "hi"])).code).toBe(2);
    expect((await world.run(["--model", "mock/none", "hi"])).result).toMatchObject({
      success: false,
      reason: expect.stringContaining("none"),
    });
  });

  scenario(
    "stops at once when the attached host lacks Belay",
    async (world) => {
      world.write({ "~/.config/opencode/opencode.json": {} });
      world.model.script(host.shell("sleep 600"));
      const { code, result } = await world.run(["--check", "true", "work"]);
      expect([code, result.reason]).toEqual([1, expect.stringContaining("belay install")]);
    },
    { alone: true },
  );
});

onEachHost(
  (scenario) => {
    scenario(
      "runs that start together in a new home all succeed",
      async (world) => {
        const runs = await Promise.all(["one", "two", "three"].map((message) => world.startRun([message]).done));
        expect(runs.map(({ result }) => result.reason)).toEqual(Array(3).fill("Done, but not verified by checks."));
      },
      { alone: true },
    );

    scenario("a run that times out while its host starts sends no prompt", async (world) => {
      // The second run outlasts the start of the first one's host.
      const second = `"${process.execPath}" "${CLI}" run second`;
      const { result } = await world.run(["--timeout", "1ms", "--on-complete", second, "first"]);
      expect(result.reason).toContain("Timed out");
      expect(world.model.requests.map(({ news }) => news)).toEqual([expect.stringContaining("second")]);
    });
  },
  ["opencode-2"],
);
