import * as z from "zod";
import type { Belay } from "../../core/belay.ts";
import { defineTool, type Tool, type ToolContext } from "../../core/tools/tool.ts";
import { clip, suggest } from "../../core/util/text.ts";
import { verify } from "./checks.ts";
import { setMark } from "./files.ts";
import { Plans, type Work } from "./plans.ts";
import { position } from "./position.ts";

const summary = "during /start-work {step, note}";
const MAX_NOTE = 2000;

export function planTools(belay: Belay): Tool[] {
  const plans = new Plans(belay);

  function workOf({ session }: ToolContext, note?: string | null): Work {
    const work = plans.running(session.root.id);
    if (!work)
      throw new Error("No plan is being carried out. Only the user can start or resume one, with /start-work.");
    return note?.trim() ? plans.update(work, ({ notes }) => notes.push(clip(note, MAX_NOTE))) : work;
  }

  return [
    defineTool({
      name: "plan_step",
      summary,
      description:
        "Closes a step of the plan: runs its checks, and ticks it if they pass. `note` reaches later steps. With `blocked`, a reason, the step is set aside instead.",
      input: z.object({ step: z.coerce.string(), note: z.string().nullish(), blocked: z.string().nullish() }),
      async execute({ step: id, note, blocked }, context) {
        const { session, signal, permit } = context;
        if (session.parent)
          throw new Error("Only the main agent closes steps. Report to it, and use plan_note for notes.");
        const steps = plans.steps(workOf(context));
        const step = steps.find((each) => each.id === id.trim().replace(/\.$/, "").toUpperCase());
        const ids = steps.map((each) => each.id);
        if (!step) throw new Error(`The plan has no step "${id}". ${suggest(id, ids)}`);
        const said = [note, blocked && `blocked: ${blocked}`].filter(Boolean).join("; ");
        const work = workOf(context, said && `Step ${step.id}: ${said}`);
        if (blocked) setMark(belay, work.file, step.id, "blocked");
        else {
          // The checks of earlier steps run again at the end, when the host can no longer be asked.
          const due = [step, ...steps.filter(({ mark }) => mark === "done")].flatMap(({ checks }) => checks);
          const wanted = belay.host.can.act ? [...new Set(due)].filter((check) => !work.approved.includes(check)) : [];
          for (const command of wanted) await permit({ kind: "shell", command, sandboxed: true });
          const allowed = plans.update(work, (stored) => {
            stored.approved = [...new Set([...stored.approved, ...wanted])];
          });
          const [failure] = await verify(belay, session, allowed, [step], signal);
          if (failure) return failure;
        }
        const now = plans.workOn(work.file) as Work;
        return `Step ${step.id} is ${blocked ? "set aside" : "done"}. ${position(now, plans.steps(now))}`;
      },
    }),
    defineTool({
      name: "plan_note",
      summary,
      description: "Records a fact or a decision that later steps of the plan should know.",
      input: z.object({ note: z.string().trim().min(1) }),
      async execute({ note }, context) {
        workOf(context, note);
        return "Noted.";
      },
    }),
  ];
}
