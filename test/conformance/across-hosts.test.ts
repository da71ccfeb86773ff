import { dirname, join } from "node:path";
import { expect } from "vitest";
import { scriptedProvider } from "../../src/demo/sandbox.ts";
import { HOOK_HOSTS, hostNamed } from "../harness/real-hosts/hosts.ts";
import { onEachHost } from "../harness/real-hosts/world.ts";
import { viaGateway } from "../harness/replies/calls.ts";
import { after, occurrences, task } from "../harness/replies/children.ts";
import { createTeam, mail, teamCall } from "../harness/replies/teams.ts";
import { soon } from "../harness/time.ts";

const done = { text: "Done." };

/** Adds another host to the machine, and gives a function that runs a command of Belay's on it with a script. */
async function alsoOn(world, name) {
  const host = hostNamed(name);
  world.machine.env.PATH = `${dirname(host.program())}:${world.machine.env.PATH}`;
  if (host.configure) host.configure(world, {}, ["m"]);
  else world.write({ "opencode.json": scriptedProvider(world.model.url) });
  // `belay run` brings Belay along to the others.
  if (HOOK_HOSTS.includes(name)) await world.belay(["install", "--host", host.driver, "--yes", "--trust-hooks"]);
  return async (args, script) => {
    world.model.translate = host.translate;
    world.model.requests.length = 0;
    world.model.script(...script(host));
    return JSON.parse((await world.belay([...args, "--json", "--host", host.driver])).stdout);
  };
}

onEachHost(
  (scenario) => {
    scenario(
      "a goal begun in OpenCode goes on in Codex and ends in Claude Code, and so does a plan",
      async (world) => {
        const [codex, claude] = [await alsoOn(world, "codex"), await alsoOn(world, "claude")];
        const propose = viaGateway("update_goal", {
          criteria: [{ description: "one", command: "touch ran; test -f one" }],
        });
        const giveUp = [viaGateway("update_goal", { blocked: "tired" }), done];
        world.model.script(propose, ...giveUp);
        const begun = (await world.startRun(["--check", "test -f two", "make both files"]).done).result;
        await world.sh("rm ran");

        const middle = await codex(["goal", "resume"], (host) => [host.shell("touch one"), done, ...giveUp]);
        expect(world.model.requests[0].news).toMatch(/another session.*make both files/s);
        expect([middle.success, middle.sessionId === begun.sessionId]).toEqual([false, false]);
        // OpenCode's rules approved the model's check, and Codex's have not.
        expect(world.exists("ran")).toBe(false);

        const check = "touch ran; test -f one";
        const ended = await claude(["goal", "resume"], (host) => [host.shell("touch two"), host.shell(check), done]);
        expect(ended).toMatchObject({ verified: true, checks: [{ passedBefore: false }, { passedBefore: false }] });
        expect(ended.changedFiles).toEqual(expect.arrayContaining(["one", "two"]));

        const file = join(world.project, ".belay/plans/work.md");
        world.write({ [file]: "- [ ] 1. First\n  - Check: `test -f one`\n- [ ] 2. Second\n" });
        const first = viaGateway("plan_step", { step: "1", note: "NOTE FROM CODEX" });
        expect((await codex(["run", "/start-work"], () => [first, done])).success).toBe(false);
        const second = (host) => [viaGateway("plan_step", { step: "2" }), host.shell("test -f one"), done];
        expect((await claude(["run", "/start-work"], second)).success).toBe(true);
        expect(world.model.requests[0].news).toMatch(/1 of 2 steps.*NOTE FROM CODEX/s);
      },
      { alone: true },
    );
  },
  ["opencode-2"],
);

/** Plays the parent's script, and `steps` for the worker in its own host's form. Gives each side's requests. */
function handingOff(world, name, parent, steps) {
  const isWorker = ({ text }) => text.includes("Another agent hands you");
  world.model.script((request) => {
    world.model.translate = (isWorker(request) && hostNamed(name).translate) || ((call) => call);
    const step = (isWorker(request) ? steps : parent).shift() ?? done;
    return typeof step === "function" ? step(request) : step;
  });
  const from = world.model.requests.length;
  const side = (worker) => () => world.model.requests.slice(from).filter((request) => isWorker(request) === worker);
  return { ofParent: side(false), ofWorker: side(true) };
}

onEachHost(
  (scenario, host) => {
    const name = { "opencode-1": "claude", "opencode-2": "codex", pi: "opencode-2" }[host.name];
    const worker = hostNamed(name);

    scenario(
      "a category's task goes to another host, under its parent's rules and budget",
      async (world) => {
        await alsoOn(world, name);
        await world.commit({ "secret.txt": "SECRET" });
        const permission = { bash: { "touch denied": "deny" }, read: { "*secret.txt": "deny" } };
        const own = host.name === "pi" ? { agents: { sisyphus: { permission } } } : {};
        if (host.name !== "pi") world.configureHost({ permission });
        world.configure({ categories: { quick: { host: worker.driver } }, ...own });
        const again = ({ news }) => task("more", { task_id: /task_id (\w+)/.exec(news)[1] });
        const { ofParent, ofWorker } = handingOff(
          world,
          name,
          [task("job", { category: "quick", prompt: "/stop-continuation ultrawork" }), again],
          [
            worker.shell("touch denied"),
            worker.read(join(world.project, "secret.txt")),
            worker.write(join(world.project, "made"), "x"),
            { text: "WORKED" },
            { ...worker.shell("sleep 0.3"), inputTokens: 150_000 },
            worker.shell("sleep 0.3"),
            worker.shell("sleep 600"),
          ],
        );
        const run = world.startRun(["--max-tokens", "150000", "work"]);
        const { result } = await run.done;

        expect(ofParent()[1].news).toMatch(
          new RegExp(`finished. sisyphus-junior in ${worker.driver} on .* 1 tool call.*WORKED`, "s"),
        );
        expect([world.exists("made"), world.exists("denied")]).toEqual([true, false]);
        expect(ofWorker()[3].text).not.toMatch(/SECRET|Ultrawork/);
        expect(ofWorker()[4].text).toMatch(/WORKED.*ROLE:more/s);
        expect(result.reason).toContain("150000 tokens is used up");
        await expect.poll(run.leftovers).toEqual([]);
      },
      { alone: true },
    );

    if (name !== "codex") return;
    scenario(
      "a team member in Pi gets its mail while it starts, works and rests, and its replies wake the lead",
      async (world) => {
        await alsoOn(world, "pi");
        world.configure({ team_mode: { enabled: true }, categories: { quick: { host: "pi" } } });
        const step = hostNamed("pi").shell("true");
        const reached = (side, amount) => soon(() => expect(side().length).toBeGreaterThanOrEqual(amount));
        const whileItWorks = (request) => after(reached(ofWorker, 1), mail("far", "BUSY")(request))();
        const { ofParent, ofWorker } = handingOff(
          world,
          "pi",
          [createTeam("far"), mail("far", "EARLY"), whileItWorks, done, mail("far", "IDLE"), done, teamCall("status")],
          [after(() => reached(ofParent, 4), step), { text: "FIRST" }, { text: "SECOND" }],
        );
        expect((await world.startRun(["work"]).done).code).toBe(0);

        const [heard, told] = [ofWorker().at(-1).text, ofParent().at(-1).text];
        expect(heard.match(/ROLE:far|EARLY|BUSY|IDLE/g)).toEqual(["ROLE:far", "EARLY", "BUSY", "IDLE"]);
        expect([occurrences(told, "FIRST"), occurrences(told, "SECOND")]).toEqual([1, 1]);
        expect(JSON.parse(ofParent().at(-1).news).members).toMatchObject([{ status: "idle", turns: 3 }]);
      },
      { alone: true },
    );

    scenario(
      "an adviser in another host stays read-only, and a hand-off that it could not be held to is refused",
      async (world) => {
        await alsoOn(world, name);
        const agents = { oracle: { host: name }, general: { host: name } };
        world.configure({ agents });
        const [advice, work] = [task("advice", { subagent_type: "oracle" }), task("work")];
        const chat = await world.chat();
        const planned = handingOff(world, name, [advice, work], [worker.shell("touch no"), { text: "ADVICE" }]);
        await chat.say("plan", { agent: "prometheus" });
        expect(planned.ofWorker()[1].news).toContain("oracle is read-only");
        expect(planned.ofParent()[2].text).toMatch(/ADVICE.*Not handed to codex: .*must be read-only/s);
        expect([planned.ofWorker().length, world.exists("no")]).toEqual([2, false]);

        const capped = handingOff(world, name, [advice], []);
        await world.run(["--max-cost", "5", "work"]);
        expect(capped.ofParent()[1].news).toMatch(/Not handed to codex: .*reports no costs/s);
        expect(capped.ofWorker()).toEqual([]);
      },
      { alone: true },
    );
  },
  ["opencode-1", "opencode-2", "pi"],
);
