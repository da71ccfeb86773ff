import * as z from "zod";
import type { Belay } from "../../core/belay.ts";
import { type Command, defineFeature, type Hook } from "../../core/feature.ts";
import { perSession, type Session } from "../../core/session.ts";
import { defineTool } from "../../core/tools/tool.ts";
import { clip, count, fill } from "../../core/util/text.ts";
import resumePrompt from "./resume.md";
import toolDescription from "./todowrite.md";

const todoList = z.object({ todos: z.array(z.object({ content: z.string(), status: z.string() })) });
type Todo = z.infer<typeof todoList>["todos"][number];

interface StoredTodos {
  todos: Todo[];
  /** Set by `/stop-continuation`, until a later prompt has the model write its list again. */
  parked: boolean;
}

const isOpen = ({ status }: Todo): boolean => !/^(completed?|done|cancell?ed)$/i.test(status);
const listed = (items: Todo[]): string => items.map(({ content, status }) => `- [${status}] ${content}`).join("\n");

/** A session's todo list, one item to a line. */
export const describeTodos = (belay: Belay, sessionId: string): string =>
  listed(belay.store.records<StoredTodos>("todos").get(sessionId)?.todos ?? []);

const todowrite = defineTool({
  name: "todowrite",
  description: fill(toolDescription),
  input: z.object({
    todos: z.array(
      z.object({ content: z.string(), status: z.enum(["pending", "in_progress", "completed", "cancelled"]) }),
    ),
  }),
  execute: async ({ todos }) => `${count(todos.filter(isOpen).length, "todo")} open.`,
});

function continuation(belay: Belay): Hook {
  const records = belay.store.records<StoredTodos>("todos");
  // After an abort or a stall, the list is `setAside` until the model does more than read and answer.
  const turn = perSession(() => ({ stopped: false, setAside: false }));
  const active = (session: Session): Todo[] => {
    const stored = records.get(session.id);
    return stored && !stored.parked ? stored.todos : [];
  };
  return {
    name: "todo-continuation-enforcer",
    prompt({ session }) {
      turn(session).stopped = false;
    },
    afterTool({ session, call }) {
      if (call.kind !== "read" && call.kind !== "search") turn(session).setAside = false;
      if (call.kind !== "todo") return;
      records.put(session.id, belay.root, { ...todoList.parse(call.args), parked: turn(session).stopped });
    },
    async idle({ session, asked }) {
      const todos = active(session);
      const open = todos.filter(isOpen);
      if (!open.length || turn(session).setAside || !(await belay.canEdit(session))) return;
      return {
        open: `${count(open.length, "open todo")} (${clip(open.map((todo) => todo.content).join(", "), 200)})`,
        resume: asked ? undefined : fill(resumePrompt, { list: listed(open) }),
        finished: todos.filter((todo) => !isOpen(todo)).map((todo) => `todo ${todo.content}`),
      };
    },
    settled({ session, outcome }) {
      const isAttended = !session.parent && !belay.runOwner(session.id);
      if (isAttended && ["aborted", "unfinished"].includes(outcome.status)) turn(session).setAside = true;
    },
    compaction({ session }) {
      const todos = active(session);
      return { context: todos.some(isOpen) ? `Your todo list:\n${listed(todos)}` : undefined };
    },
    stop({ session }) {
      turn(session).stopped = true;
      const todos = active(session);
      if (todos.length) records.put(session.id, belay.root, { todos, parked: true });
    },
    deleted: ({ session }) => records.delete(session.id),
  };
}

const stopCommand = (belay: Belay): Command => ({
  name: "stop-continuation",
  description: "Stop Belay from continuing todos, goals and plans",
  async run(session) {
    await belay.gate.stop(session);
    return { notice: "Continuation is stopped until you start the work again." };
  },
});

export const todos = defineFeature({
  name: "todos",
  setup: (belay) => ({
    hooks: [continuation(belay)],
    tools: belay.host.can.todoTool ? [] : [todowrite],
    commands: [stopCommand(belay)],
  }),
});
