import * as z from "zod";
import type { Belay } from "../../core/belay.ts";
import { defineTool, type Tool, type ToolContext } from "../../core/tools/tool.ts";
import { fill, paragraphs } from "../../core/util/text.ts";
import { type Goal, Goals } from "./goals.ts";
import { describeGoal } from "./report.ts";
import updateDescription from "./update-goal.md";
import { askToRun, verify } from "./verify.ts";

const MAX_CRITERIA = 50;
const summary = "a goal that Belay verifies {objective, criteria: [{description, command}]}";

const criteriaInput = z
  .array(
    z.object({ number: z.int().min(1).optional(), description: z.string(), command: z.string().trim().optional() }),
  )
  .default([]);
type Proposal = z.output<typeof criteriaInput>[number];

export function goalTools(belay: Belay): Tool[] {
  const goals = new Goals(belay);

  async function permitAll(proposals: Proposal[], { session, permit }: ToolContext): Promise<void> {
    if (session.parent) throw new Error("Only the main agent has a goal. Report to the agent that started you.");
    for (const { command } of proposals)
      if (command && belay.host.can.act) await permit({ kind: "shell", command, sandboxed: true });
  }

  function revise({ criteria }: Goal, { number, description, command }: Proposal): void {
    const unapproved = !belay.host.can.act;
    const old = number ? criteria[number - 1] : undefined;
    if (old?.author === "user")
      throw new Error(`Criterion ${number} is the user's and cannot be changed. Leave out "number" to add one.`);
    const same = (old ? [old] : criteria).find((other) => command && other.command === command);
    if (same) {
      // It keeps its results.
      same.unapproved &&= unapproved;
      if (old) old.description = description;
      return;
    }
    const replaces = old?.evidence?.passed === false ? old.command : old?.replaces;
    criteria[old ? criteria.indexOf(old) : criteria.length] = {
      author: "model",
      description,
      command: command || undefined,
      cwd: belay.directory,
      unapproved,
      replaces,
    };
    if (criteria.length > MAX_CRITERIA) throw new Error(`A goal holds at most ${MAX_CRITERIA} criteria.`);
  }

  async function apply(proposals: Proposal[], { session, signal }: ToolContext, blocked?: string): Promise<string> {
    goals.update(session.id, (goal) => {
      for (const proposal of proposals) revise(goal, proposal);
      goal.blocked = blocked || undefined;
    });
    const goal = await verify(belay, session, signal, ({ evidence }) => !evidence);
    return paragraphs(describeGoal(goal), askToRun(belay, goal));
  }

  return [
    defineTool({
      name: "create_goal",
      summary,
      description:
        "Starts a goal, when the user asks for one. Belay keeps you working until each criterion's command passes.",
      input: z.object({ objective: z.string().min(1), criteria: criteriaInput }),
      async execute({ objective, criteria }, context) {
        await permitAll(criteria, context);
        const status = goals.get(context.session.id)?.status;
        if (status === "active") throw new Error("This session already has a goal. Use update_goal.");
        if (status === "paused")
          throw new Error("This session has a paused goal, which only the user can resume or cancel.");
        goals.start(context.session.id, objective);
        return apply(criteria, context);
      },
    }),
    defineTool({
      name: "update_goal",
      summary,
      description: fill(updateDescription),
      input: z.object({ criteria: criteriaInput, blocked: z.string().optional() }),
      async execute({ criteria, blocked }, context) {
        await permitAll(criteria, context);
        if (!goals.running(context.session.id)) throw new Error("This session has no active goal.");
        return apply(criteria, context, blocked);
      },
    }),
    defineTool({
      name: "get_goal",
      summary,
      description: "Shows the goal and the latest result of each check.",
      input: z.object({}),
      async execute(_args, { session }) {
        const goal = goals.get(session.root.id);
        return goal ? describeGoal(goal) : "This session has no goal.";
      },
    }),
  ];
}
