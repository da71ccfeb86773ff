import * as z from "zod";
import { defineTool, type Tool } from "../../core/tools/tool.ts";
import { type Item, isOpen, mendTaskArguments, STATUSES, taskFields, taskIds } from "../task-list/index.ts";
import type { Crew } from "./crew.ts";
import type { Post } from "./mail.ts";
import { LEAD, type Seat } from "./team.ts";
import { teamRunId } from "./tools.ts";

const status = z.enum(STATUSES).optional();

/** The tools for a team's task list. */
export function taskTools({ roster }: Crew, post: Post): Tool[] {
  /** Wakes those for whom a change has made work: a task's new owner, and the owners of tasks that waited for it. */
  function announce({ team, name }: Seat, item: Item, isHandedOver: boolean): void {
    const board = roster.board(team);
    const affected = isOpen(item) ? [] : board.list().filter(({ blockedBy }) => blockedBy.includes(item.id));
    for (const ready of isHandedOver ? [item, ...affected] : affected) {
      const { owner } = ready;
      if (!owner || owner === name || !isOpen(ready) || board.blockers(ready).length) continue;
      if (owner !== LEAD && roster.member(team, owner).status === "stopped") continue;
      post.tell(team, owner, `This task is yours and ready. team_task_get shows it.\n${board.describe([ready])}`);
    }
  }

  const tools = [
    defineTool({
      name: "team_task_create",
      description: "Adds a task to the team's list. This wakes nobody: set its owner, or send a message.",
      input: z.object({ teamRunId, ...taskFields }),
      async execute({ teamRunId, ...draft }, { session }) {
        const seat = roster.seat(session, teamRunId);
        const { id, status, blockedBy } = roster.board(post.running(seat.team)).create(seat, draft);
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
      input: z.object({ teamRunId, taskId: z.string(), status, owner: z.string().optional(), addBlockedBy: taskIds }),
      async execute({ teamRunId, taskId, ...change }, context) {
        const seat = roster.seat(context.session, teamRunId);
        const board = roster.board(post.running(seat.team));
        const named = change.owner?.toLowerCase();
        const owner = !named || named === LEAD || named === seat.name ? named : post.reachable(seat, named).name;
        const before = board.get(taskId);
        const item = await board.update(seat, taskId, { ...change, owner }, context);
        if (isOpen(before) || isOpen(item)) announce(seat, item, item.owner !== before.owner);
        return board.describe([item]);
      },
    }),
  ];
  return tools.map((tool) => ({ ...tool, mend: mendTaskArguments }));
}
