import * as z from "zod";
import type { Belay } from "../../core/belay.ts";
import { defineTool, type Tool } from "../../core/tools/tool.ts";
import { clip, fill } from "../../core/util/text.ts";
import { describeCategories } from "../models/index.ts";
import { libraryOf, skillText } from "../skills/index.ts";
import { assign } from "./assignment.ts";
import { report } from "./report.ts";
import type { Supervisor } from "./supervisor.ts";
import description from "./task.md";

const input = z.object({
  description: z.string().optional().describe("3-5 words"),
  prompt: z.string().min(1),
  subagent_type: z.string().optional(),
  category: z.string().optional(),
  load_skills: z.array(z.string()).optional(),
  run_in_background: z.boolean().optional(),
  worktree: z.boolean().optional().describe("Own git worktree, merged when done"),
  task_id: z.string().optional(),
});

export function taskTool(belay: Belay, supervisor: Supervisor): Tool {
  function withSkills(prompt: string, names: string[]): string {
    const skills = [...new Set(names.filter(Boolean).map((name) => libraryOf(belay).get(name)))];
    const reserved = skills.find(({ forModel }) => !forModel);
    if (reserved) throw new Error(`Only the user may load the skill "${reserved.name}".`);
    return [...skills.map((skill) => skillText(skill)), prompt].join("\n\n");
  }

  return defineTool({
    name: "task",
    description: fill(description, { categories: describeCategories(belay) }).trim(),
    input,
    async execute(args, { session, signal, permit }) {
      const earlier = args.task_id ? supervisor.childOf(session, args.task_id) : undefined;
      if (earlier && args.worktree && !earlier.merge) {
        throw new Error("A task keeps the folder that it began in. Start a new one to have a worktree.");
      }
      const assignment = await assign(
        belay,
        session,
        earlier ?? { agent: args.subagent_type, category: args.category },
      );
      const brief = [args.prompt, !earlier && assignment.guidance].filter(Boolean).join("\n\n");
      const prompt = withSkills(brief, args.load_skills ?? []);
      await permit({ kind: "tool", name: "task", pattern: assignment.agent });

      const description = args.description || clip(args.prompt, 40);
      const task = await (earlier
        ? supervisor.resume(session, earlier.id, prompt, assignment.model)
        : supervisor.start(session, { ...assignment, description, prompt, worktree: args.worktree }));
      const output = args.run_in_background
        ? `Started "${task.description}" (task_id ${task.id}). Its result will come by itself.`
        : report(await supervisor.attend(task.id, signal));
      return { output, child: task.id };
    },
  });
}
