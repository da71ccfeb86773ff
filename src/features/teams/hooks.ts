import type { Belay } from "../../core/belay.ts";
import type { Hook } from "../../core/feature.ts";
import { perSession, type Session } from "../../core/session.ts";
import { count } from "../../core/util/text.ts";
import { isOpen } from "../task-list/index.ts";
import type { Crew } from "./crew.ts";
import type { Team } from "./team.ts";

/** Holds members to their limits, and leads to their teams. */
export function teamHook(belay: Belay, crew: Crew): Hook {
  const { roster, settings } = crew;
  const state = perSession(() => ({ briefed: false, stopped: false, reminded: "" }));
  const teamOf = (lead: Session): Team | undefined => roster.ledBy(lead).find(({ ended }) => !ended);

  function describe(team: Team): string {
    const board = roster.board(team);
    const members = roster.members(team).map(({ name, status }) => `${name} (${status})`);
    return `You lead teamRunId ${team.id}: ${members.join(", ")}.\n${board.describe(board.list().filter(isOpen))}`;
  }

  return {
    name: "team-supervisor",
    prompt({ session }) {
      const { briefed } = state(session);
      state(session).briefed = true;
      const team = teamOf(session);
      if (!team) return;
      const resumed = crew.recover(team);
      if (resumed.length)
        return { context: `${describe(team)}\nCut off, and now at work again: ${resumed.join(", ")}.` };
      return { context: briefed ? undefined : describe(team) };
    },
    async beforeRequest({ session }) {
      const { team, member } = roster.membership(session) ?? {};
      if (!team || !member) return;
      if (member.turns >= settings.max_member_turns) {
        const reason = `It reached the limit of ${count(settings.max_member_turns, "turn")} (team_mode.max_member_turns).`;
        return belay.gate.interrupt(session, reason, "failed");
      }
      roster.countTurn(team, member);
    },
    usage({ session }) {
      // The requests of a member in another host are seen only afterwards.
      const { team, member } = roster.membership(session) ?? {};
      if (team && member?.host) roster.countTurn(team, member);
    },
    beforeChild: ({ session }) => ({ deny: roster.membership(session) && "A member cannot delegate. Ask the lead." }),
    beforeTool({ session, call }) {
      if (!call.name.startsWith("team_")) return;
      state(session).stopped = false;
      const hasLeft = roster.membership(session)?.member.shutdown === "approved";
      return { deny: hasLeft ? "You have shut down. End your turn." : undefined };
    },
    idle({ session, asked }) {
      const team = state(session).stopped ? undefined : teamOf(session);
      if (!team) return;
      const items = roster.board(team).list();
      const open = items.filter(isOpen);
      if (!open.length) return;
      // One reminder for each state of the list, so a team at rest causes no requests.
      const standing = describe(team);
      const isNews = !asked && state(session).reminded !== standing;
      if (isNews) state(session).reminded = standing;
      return {
        open: count(open.length, "open team task"),
        resume: isNews ? `${standing}\nNobody is working on these. Hand them out, do them or delete them.` : undefined,
        finished: items.filter((item) => !isOpen(item)).map(({ id }) => `team task ${team.id} ${id}`),
      };
    },
    compaction({ session }) {
      const team = teamOf(session);
      if (team) return { context: describe(team) };
      const own = roster.membership(session);
      if (!own) return;
      const board = roster.board(own.team);
      const tasks = board.list().filter((item) => item.owner === own.member.name && isOpen(item));
      return { context: `${own.member.brief}\n\nYour tasks:\n${board.describe(tasks)}` };
    },
    stop({ session }) {
      state(session).stopped = true;
    },
    async deleted({ session }) {
      for (const team of roster.ledBy(session)) await crew.delete(team);
      const own = roster.membership(session);
      if (own) await crew.dismiss(own.team, own.member, "Its session was deleted.");
    },
  };
}
