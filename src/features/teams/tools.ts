import * as z from "zod";
import type { Belay } from "../../core/belay.ts";
import type { Session } from "../../core/session.ts";
import { defineTool, type Tool } from "../../core/tools/tool.ts";
import { messageOf } from "../../core/util/text.ts";
import { STATUSES, withoutBlanks } from "../task-list/index.ts";
import type { Crew } from "./crew.ts";
import { reachable, send } from "./mail.ts";
import { type SavedTeam, savedTeams } from "./spec.ts";
import { LEAD, type Member, type Seat } from "./team.ts";

function summary({ name, scope, read }: SavedTeam): object {
  try {
    const { description, members } = read();
    return { name, scope, description, members: members.map((member) => member.name) };
  } catch (error) {
    return { name, scope, error: messageOf(error) };
  }
}

/** The tools for mail, state and shutdown. */
export function teamTools(belay: Belay, crew: Crew): Tool[] {
  const { roster } = crew;
  const teamRunId = z.string();

  function leadSeat(session: Session, id: string): Seat {
    const seat = roster.seat(session, id);
    if (!seat.isLead) throw new Error("Only the lead can do that.");
    return seat;
  }

  /** The member whose shutdown the caller may decide. */
  function leaving({ team, name, isLead }: Seat, memberName: string): Member {
    const member = roster.member(team, memberName);
    if (!isLead && member.name !== name) throw new Error("Only the lead can answer for another member.");
    if (member.shutdown !== "requested") throw new Error(`No shutdown of ${member.name} is waiting for an answer.`);
    return member;
  }

  const tools = [
    defineTool({
      name: "team_send_message",
      description: "Sends mail, which wakes its recipient. Replies come by themselves.",
      input: z.object({
        teamRunId,
        to: z.string().describe("A member, lead, or * (lead only)"),
        body: z.string(),
        kind: z.string().optional(),
        summary: z.string().optional(),
        correlationId: z.string().optional(),
        references: z.array(z.object({ path: z.string(), description: z.string().optional() })).optional(),
      }),
      execute: async ({ teamRunId, ...letter }, { session }) =>
        `Sent to ${(await send(crew, roster.seat(session, teamRunId), letter)).join(", ")}.`,
    }),
    defineTool({
      name: "team_status",
      description: "Shows a team's members, unread mail and task counts.",
      input: z.object({ teamRunId }),
      async execute({ teamRunId }, { session }) {
        const { team } = roster.seat(session, teamRunId);
        const items = roster.board(team).list();
        const counts = STATUSES.map((status) => [status, items.filter((item) => item.status === status).length]);
        return JSON.stringify({
          teamRunId,
          name: team.name,
          ended: team.ended,
          messages: team.messages,
          minutesLeft: team.ended ? 0 : Math.ceil((team.deadline - Date.now()) / 60_000),
          members: roster.members(team).map(({ name, status, shutdown, turns, sessionId }) => {
            return { name, status, shutdown, turns, unreadBytes: roster.unreadBytes(team, name), sessionId };
          }),
          tasks: Object.fromEntries(counts.filter(([, amount]) => amount)),
        });
      },
    }),
    defineTool({
      name: "team_list",
      description: "Lists saved teams and the one that you lead.",
      input: z.object({ scope: z.enum(["user", "project", "all"]).optional() }),
      execute: async ({ scope = "all" }, { session }) =>
        JSON.stringify({
          led: roster.ledBy(session).map(({ id, name, ended }) => ({ teamRunId: id, name, ended })),
          saved: savedTeams(belay)
            .filter((team) => scope === "all" || team.scope === scope)
            .map(summary),
        }),
    }),
    defineTool({
      name: "team_delete",
      description: "Lead only. Ends a team and drops its tasks. force stops members that are working.",
      input: z.object({ teamRunId, force: z.boolean().optional() }),
      async execute({ teamRunId, force }, { session }) {
        const { team } = leadSeat(session, teamRunId);
        const working = roster.members(team).flatMap(({ name, status }) => (status === "working" ? name : []));
        if (working.length && !force && !team.ended) {
          crew.wakeLeadAtRest(team);
          throw new Error(`Still working: ${working.join(", ")}. End your turn to wait for them, or use force.`);
        }
        await crew.delete(team);
        return "The team is deleted.";
      },
    }),
    defineTool({
      name: "team_shutdown_request",
      description: "Lead only. Asks a member to finish and leave.",
      input: z.object({ teamRunId, targetMemberName: z.string() }),
      async execute({ teamRunId, targetMemberName }, { session }) {
        const seat = leadSeat(session, teamRunId);
        const team = roster.running(seat.team);
        const { name } = reachable(crew, seat, targetMemberName);
        belay.store.transaction(() => {
          roster.changeMember(team, name, { shutdown: "requested" });
          const text = `The lead asks you to shut down. Answer with team_approve_shutdown or team_reject_shutdown, memberName "${name}".`;
          crew.tell(team, name, text);
        });
        return `Asked ${name}. Its answer will come by itself.`;
      },
    }),
    defineTool({
      name: "team_approve_shutdown",
      description: "Agrees to a requested shutdown: your own, or any as lead.",
      input: z.object({ teamRunId, memberName: z.string() }),
      async execute({ teamRunId, memberName }, { session }) {
        const seat = roster.seat(session, teamRunId);
        const member = leaving(seat, memberName);
        roster.changeMember(seat.team, member.name, { shutdown: "approved" });
        if (!seat.isLead) return "Approved. End your turn now.";
        await crew.dismiss(seat.team, member, "The lead shut it down.");
        return `${member.name} has shut down, and its tasks are free.`;
      },
    }),
    defineTool({
      name: "team_reject_shutdown",
      description: "Turns down a requested shutdown: your own, or any as lead.",
      input: z.object({ teamRunId, memberName: z.string(), reason: z.string() }),
      async execute({ teamRunId, memberName, reason }, { session }) {
        const seat = roster.seat(session, teamRunId);
        const { name } = leaving(seat, memberName);
        await send(crew, seat, { to: seat.isLead ? name : LEAD, body: `Shutdown of ${name} rejected: ${reason}` });
        roster.changeMember(seat.team, name, { shutdown: undefined });
        return `${name} stays.`;
      },
    }),
  ];
  return tools.map((tool) => ({ ...tool, mend: withoutBlanks }));
}
