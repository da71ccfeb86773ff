import { expect } from "vitest";
import { crashTeam } from "../harness/real-hosts/team-crash.ts";
import { onEachHost } from "../harness/real-hosts/world.ts";
import { after, cast, occurrences } from "../harness/replies/children.ts";
import { claim, createTeam, mail, member, teamCall } from "../harness/replies/teams.ts";

const silent = { text: "Idle." };

/** Answers each piece of news with its replies, in order, and otherwise ends the turn. */
function reacting(reactions) {
  const queue = [];
  return (request) => {
    for (const [cue, replies] of Object.entries(reactions)) if (request.news.includes(cue)) queue.push(...replies);
    const reply = queue.shift() ?? silent;
    return typeof reply === "function" ? reply(request) : reply;
  };
}

onEachHost((scenario, host) => {
  scenario.withPi("under belay run, a failed member's task goes to another, is checked and merged", async (world) => {
    world.configure({ team_mode: { enabled: true } });
    const members = [
      member("frail", { subagent_type: "" }),
      member("sound", { category: null, subagent_type: "hephaestus", worktree: true }),
      member("critic", { category: "", subagent_type: "oracle" }),
    ];
    const leadRests = () => world.model.request((request) => of("main")[4] === request);
    const of = cast(world.model, {
      main: [
        { tool: "team_create", args: { teamName: "", goal: null, inline_spec: { name: "", members } } },
        teamCall("task_create", { subject: "THE-JOB", check: "test -f made", blockedBy: null }),
        mail("frail", "GO"),
        teamCall("status"),
        reacting({
          "frail failed": [teamCall("task_update", { taskId: "1", status: "claimed", owner: "sound" })],
          APPROVED: [teamCall("shutdown_request", { targetMemberName: "sound" })],
          "sound has shut down": [teamCall("delete", { force: true })],
        }),
      ],
      frail: [reacting({ GO: [claim(1), after(leadRests, { status: 400, text: "NO-CURE" })] })],
      sound: [
        reacting({
          "yours and ready": [
            claim(1, "completed"),
            host.shell("touch made"),
            claim(1, "completed"),
            mail("critic", "LOOK"),
          ],
          "asks you to shut down": [teamCall("approve_shutdown", { memberName: "sound" })],
        }),
      ],
      critic: [reacting({ LOOK: [mail("lead", "APPROVED")] })],
    });
    expect((await world.run(["--allow", "all", "work"])).code).toBe(0);

    for (const { name } of members) expect(of(name)[0].text.match(/ROLE:\w+/g)).toEqual([`ROLE:${name}`]);
    expect(of("main")[0].tools.filter((name) => name.startsWith("team_"))).toHaveLength(12);
    const { text } = of("main").at(-1);
    expect(text).toMatch(/frail failed: .*NO-CURE[\s\S]*#1 \[pending\] THE-JOB[\s\S]*The team is deleted/);
    expect(of("sound").at(-1).text).toMatch(/stays open[\s\S]*#1 \[completed; sound; merged when/);
    expect([occurrences(text, '<message from="critic"'), world.exists("made")]).toEqual([1, true]);
    expect(await world.sh("git worktree list | wc -l")).toBe("1\n");
    for (const role of ["main", "sound", "critic"]) for (const { news } of of(role)) expect(news.trim()).not.toBe("");
  });

  scenario("/hyperplan and /security-research each start a team of five", async (world) => {
    world.configure({ team_mode: { enabled: true } });
    for (const name of ["hyperplan", "security-research"]) {
      const goal = `GOAL-OF-${name}`;
      world.model.script({ tool: "team_create", args: { teamName: name, goal } }, silent);
      const first = world.model.requests.length;
      expect((await world.run([`/${name} THE-SCOPE`])).code).toBe(0);
      const [lead, ...later] = world.model.requests.slice(first);
      expect(lead.news).toContain(`teamName "${name}"`);
      expect(later.filter(({ news, text }) => news.includes(goal) && !text.includes("THE-SCOPE"))).toHaveLength(5);
    }
  });

  scenario("two members who answer each other for ever run out of turns", async (world) => {
    world.configure({ team_mode: { enabled: true, max_member_turns: 4 } });
    const echo = (to) => [(request) => (/ROLE|<message/.test(request.news) ? mail(to, "again")(request) : silent)];
    const of = cast(world.model, { main: [createTeam("a", "b"), silent], a: echo("b"), b: echo("a") });
    await world.run(["work"]);
    expect(Math.max(of("a").length, of("b").length)).toBe(4);
    expect(of("main").at(-1).text).toContain("team_mode.max_member_turns");
  });

  // bench/team-crash.bench.ts plays this at full size.
  scenario("the mail and contested claims of eight members survive kill -9", (world) =>
    crashTeam(world, { steps: 2, messages: 2, claims: 1 }),
  );
});
