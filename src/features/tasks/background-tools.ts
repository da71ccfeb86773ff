import * as z from "zod";
import type { Belay } from "../../core/belay.ts";
import type { TranscriptMessage } from "../../core/host.ts";
import { defineTool, type Tool } from "../../core/tools/tool.ts";
import { clip } from "../../core/util/text.ts";
import { headline, page, report } from "./report.ts";
import type { Supervisor } from "./supervisor.ts";
import { isOpen } from "./task.ts";

const summary = "read or cancel a task {task_id}";

function rendered({ role, text, calls = [] }: TranscriptMessage, withResults: boolean): string {
  const lines = calls.map(
    ({ name, args, output }) => `${name} ${clip(JSON.stringify(args ?? {}), 200)}${withResults ? `\n${output}` : ""}`,
  );
  return [`[${role}] ${text}`, ...lines].join("\n");
}

const outputTool = (belay: Belay, supervisor: Supervisor): Tool =>
  defineTool({
    name: "background_output",
    summary,
    description: "Gives a task's state and reply, or without task_id lists your tasks. Results also come unasked.",
    input: z.object({
      task_id: z.string().optional(),
      offset: z.int().min(0).default(0).describe("Characters to skip"),
      block: z.boolean().default(false).describe("Wait for the task to end"),
      timeout: z.int().min(0).max(600_000).default(60_000).describe("How long to wait, in ms"),
      full_session: z.boolean().default(false).describe("Give its messages and tool calls instead"),
      include_tool_results: z.boolean().default(false),
      message_limit: z.int().min(1).optional().describe("Only this many of its latest messages"),
    }),
    async execute({ task_id, offset, block, timeout, ...view }, { session, signal }) {
      if (!task_id) return supervisor.list(session).map(headline).join("\n") || "You have started no task.";
      supervisor.childOf(session, task_id);
      // Node may collect an `AbortSignal.timeout` that only `any` refers to, and then it never fires.
      const late = new AbortController();
      const timer = setTimeout(() => late.abort(), block ? timeout : 0);
      const task = await supervisor.wait(task_id, AbortSignal.any([signal, late.signal]));
      clearTimeout(timer);
      if (!view.full_session) return report(task, offset);
      if (task.worker)
        return `${report(task, offset)}\nIts messages are in ${task.worker.host}, and cannot be shown here.`;
      const messages = (await belay.host.transcript(task_id)).slice(-(view.message_limit ?? 0));
      const text = messages.map((message) => rendered(message, view.include_tool_results)).join("\n\n");
      return `${[headline(task), task.reason].join(" ")}\n${page(text, offset)}`;
    },
  });

const cancelTool = (supervisor: Supervisor): Tool =>
  defineTool({
    name: "background_cancel",
    summary,
    description: "Stops one of your tasks, or all, and whatever they started.",
    input: z.object({ taskId: z.string().optional(), task_id: z.string().optional(), all: z.boolean().optional() }),
    async execute({ taskId, task_id, all }, { session }) {
      const id = taskId || task_id;
      if (!id && !all) throw new Error("Give taskId, or all: true.");
      const tasks = id ? [supervisor.childOf(session, id)] : supervisor.list(session).filter(isOpen);
      const reports = tasks.map(async (task) => {
        const [ended] = await Promise.all([supervisor.wait(task.id), supervisor.cancel(task.id, "You cancelled it.")]);
        return report(ended);
      });
      return (await Promise.all(reports)).join("\n\n") || "No task is running.";
    },
  });

export const backgroundTools = (belay: Belay, supervisor: Supervisor): Tool[] => [
  outputTool(belay, supervisor),
  cancelTool(supervisor),
];
