import * as z from "zod";
import { defineTool, type Tool } from "../../core/tools/tool.ts";
import { type Item, isOpen, mendTaskArguments, STATUSES, taskFields, taskIds } from "../task-list/index.ts";
import type { Crew } from "./crew.ts";
import { reachable } from "./mail.ts";
import { LEAD, type Seat } from "./team.ts";

/** The tools for a team's task list. */
export function taskTools(crew: Crew): Tool[] {
  const { roster } = crew;
  const teamRunId = z.string();
  const status = z.enum(STATUSES).optional();

  /** The name of whoever a task is given to. Throws if they could not work on it. */
  function newOwner(seat: Seat, name: string): string {
    if (name === LEAD || name === seat.name) return name;
    const { host } = reachable(crew, seat, name);
    if (host)
      throw new Error(`${name} works in ${host}, without this list. Send it the work, and keep the task yourself.`);
    return name;
  }

  const tools = [
    defineTool({
      name: "team_task_create",
      description: "Adds a task to the team's list. This wakes nobody: set its owner, or send a message.",
      input: z.object({ teamRunId, ...taskFields() }),
      async execute({ teamRunId, ...draft }, { session }) {
        const seat = roster.seat(session, teamRunId);
        const { id, status, blockedBy } = roster.board(roster.running(seat.team)).create(seat, draft);
        return JSON.stringify({ taskId: id, status, blockedBy });
      },
    }),
    defineTool({
      name: "team_task_list",
      description: "Lists the team's tasks.",
      input: z.object({ teamRunId, status, owner: z.string().optional() }),
      async execute({ teamRunId, status, owner }, { session }) {
        const board = roster.board(roster.seat(session, teamRunId).team);
        const matches = (item: Item): boolean =>
          (!status || item.status === status) && (!owner || item.owner === owner);
        return board.describe(board.list().filter(matches));
      },
    }),
    defineTool({
      name: "team_task_get",
      description: "Shows one task in full.",
      input: z.object({ teamRunId, taskId: z.string() }),
      execute: async ({ teamRunId, taskId }, { session }) =>
        JSON.stringify(roster.board(roster.seat(session, teamRunId).team).get(taskId)),
    }),
    defineTool({
      name: "team_task_update",
      description: "claimed or in_progress takes a task, pending frees it. The lead can set owner, who is then told.",
      input: z.object({ teamRunId, taskId: z.string(), status, owner: z.string().optional(), addBlockedBy: taskIds() }),
      async execute({ teamRunId, taskId, ...change }, context) {
        const seat = roster.seat(context.session, teamRunId);
        const board = roster.board(roster.running(seat.team));
        const owner = change.owner && newOwner(seat, change.owner.toLowerCase());
        const before = board.get(taskId);
        const item = await board.update(seat, taskId, { ...change, owner }, context);
        const handedOver = item.owner === before.owner ? [] : [item];
        const closed = !isOpen(item) && (isOpen(before) || (before.unmerged && !item.unmerged)) ? [item] : [];
        crew.offer(seat.team, [...handedOver, ...board.dependents(closed)], seat.name);
        return board.describe([item]);
      },
    }),
  ];
  return tools.map((tool) => ({ ...tool, mend: mendTaskArguments }));
}
