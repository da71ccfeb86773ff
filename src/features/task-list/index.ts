import * as z from "zod";
import type { Belay } from "../../core/belay.ts";
import { section } from "../../core/config/schema.ts";
import { defineFeature, type FeatureParts, type Hook } from "../../core/feature.ts";
import { perSession, type Session } from "../../core/session.ts";
import { openArguments } from "../../core/tools/open-arguments.ts";
import { defineTool, type Tool } from "../../core/tools/tool.ts";
import { count } from "../../core/util/text.ts";
import { mendTaskArguments, taskFields, taskIds } from "./arguments.ts";
import { type Actor, Board, type Item, isOpen, STATUSES } from "./board.ts";

export { withoutBlanks } from "./arguments.ts";
export { type Actor, Board, type Item, isOpen, mendTaskArguments, STATUSES, taskFields, taskIds };

const taskListSettings = {
  experimental: section({
    task_system: z.boolean().default(false).describe("Replace todos with the task_* tools and their shared list."),
  }),
  sisyphus: section({
    tasks: section({
      task_list_id: z.string().optional().describe("The name of the task list. Each project has its own unless set."),
    }),
  }),
};

/** A session is held to its open tasks from when it changes the list until the user stops it. */
const engagement = perSession(() => ({ engaged: false }));

function actorFor(session: Session): Actor {
  engagement(session).engaged = true;
  return { name: session.id, isLead: !session.parent };
}

const extras = () => ({ activeForm: z.string().optional(), metadata: openArguments.optional() });

const taskTools = (board: Board): Tool[] =>
  [
    defineTool({
      name: "task_create",
      description: "Adds a task to the list that this project's sessions share. Use it for work of several steps.",
      input: z.object({
        ...taskFields(),
        blocks: taskIds(),
        ...extras(),
        repoURL: z.string().optional(),
        parentID: z.string().optional(),
      }),
      execute: async (draft, { session }) => JSON.stringify(board.create(actorFor(session), draft)),
    }),
    defineTool({
      name: "task_get",
      description: "Shows one task in full.",
      input: z.object({ id: z.string() }),
      execute: async ({ id }) => JSON.stringify(board.get(id)),
    }),
    defineTool({
      name: "task_list",
      description: "Lists the open tasks, or those with a status.",
      input: z.object({ status: z.enum(STATUSES).optional() }),
      execute: async ({ status }) =>
        board.describe(board.list().filter((item) => (status ? item.status === status : isOpen(item)))),
    }),
    defineTool({
      name: "task_update",
      description: "Changes a task. in_progress claims it for you; pending frees it.",
      input: z.object({
        id: z.string(),
        status: z.enum(STATUSES).optional(),
        subject: z.string().optional(),
        description: z.string().optional(),
        owner: z.string().optional(),
        addBlocks: taskIds(),
        addBlockedBy: taskIds(),
        ...extras(),
      }),
      execute: async ({ id, ...change }, context) =>
        board.describe([await board.update(actorFor(context.session), id, change, context)]),
    }),
  ].map((tool) => ({ ...tool, mend: mendTaskArguments }));

function continuation(belay: Belay, board: Board): Hook {
  const tasksOf = (session: Session): Item[] =>
    engagement(session).engaged ? board.list().filter(({ owner, author }) => [owner, author].includes(session.id)) : [];
  return {
    name: "task-list-continuation",
    async idle({ session, asked }) {
      const items = tasksOf(session);
      const open = items.filter(isOpen);
      if (!open.length || !(await belay.canEdit(session))) return;
      return {
        open: count(open.length, "open task"),
        resume: asked ? undefined : `Finish these tasks, or delete any that no longer apply:\n${board.describe(open)}`,
        finished: items.filter((item) => !isOpen(item)).map(({ id }) => `task ${id}`),
      };
    },
    compaction({ session }) {
      const open = tasksOf(session).filter(isOpen);
      return { context: open.length ? `Your open tasks:\n${board.describe(open)}` : undefined };
    },
    stop({ session }) {
      engagement(session).engaged = false;
    },
    settled({ session, outcome }) {
      if (session.parent && outcome.status === "failed") board.release(session.id);
    },
    deleted: ({ session }) => void board.release(session.id),
  };
}

const noTodos: Hook = {
  name: "tasks-todowrite-disabler",
  beforeTool: ({ call }) => ({ deny: call.kind === "todo" ? "Use task_create and task_update instead." : undefined }),
};

export const taskList = defineFeature({
  name: "task-list",
  config: taskListSettings,
  // A name could reach another project's list.
  needsTrust: ["sisyphus.tasks.task_list_id"],
  setup(belay, { experimental, sisyphus }): FeatureParts {
    if (!experimental.task_system) return {};
    const name = process.env.ULTRAWORK_TASK_LIST_ID || sisyphus.tasks.task_list_id || belay.root;
    const board = new Board(belay, `list:${name}`);
    return { tools: taskTools(board), hooks: [continuation(belay, board), noTodos] };
  },
});
