import { relative } from "node:path";
import type { Belay } from "../../core/belay.ts";
import type { OpenWork } from "../../core/events.ts";
import type { Hook } from "../../core/feature.ts";
import { perSession, type Session } from "../../core/session.ts";
import { count, fill, messageOf, paragraphs } from "../../core/util/text.ts";
import { afterQuestion } from "../goal/index.ts";
import briefPrompt from "./brief.md";
import type { Step } from "./checklist.ts";
import { verify, witness } from "./checks.ts";
import { isProven, Plans, type Work } from "./plans.ts";
import { isDone, notesOf, position, readySteps } from "./position.ts";
import resumePrompt from "./resume.md";
import { EXECUTOR } from "./start.ts";
import workerPrompt from "./worker.md";

/** Briefs the executor and its children, keeps the boxes honest, and continues until every step is done. */
export function planLoop(belay: Belay): Hook {
  const plans = new Plans(belay);
  // Each time is the `startedAt` of the work that it holds for.
  const state = perSession(() => ({ briefed: 0, verified: 0, turn: new AbortController() }));

  function brief(session: Session, work: Work): string {
    const file = relative(belay.directory, work.file);
    const place = work.cwd !== belay.directory && `All work happens in ${work.cwd}.`;
    if (session.parent) return paragraphs(fill(workerPrompt, { file }), place, notesOf(work));
    const standing = position(work, plans.steps(work));
    return paragraphs(fill(briefPrompt, { file }), place, ...work.extras, standing, notesOf(work));
  }

  const unproven = (work: Work, steps: Step[]): Step[] =>
    steps.filter((step) => step.mark === "done" && !isProven(work, step));

  async function openWork(session: Session, before: Work, signal: AbortSignal): Promise<OpenWork | undefined> {
    const found = plans.steps(before);
    // A later step may have broken an earlier one, so at the end every check runs on the tree as it stands.
    const due = found.every(({ mark }) => mark === "done")
      ? found.filter(({ checks }) => checks.length)
      : unproven(before, found);
    const tree = due.length ? await belay.tree.snapshot() : undefined;
    const failures = await verify(belay, session, before, due, signal);
    if (tree) await belay.tree.afterChecks(tree);

    const work = plans.workOn(before.file) as Work;
    const steps = plans.steps(work);
    const left = steps.filter((step) => !isDone(work, step));
    if (!left.length) return undefined;
    const blocked = left.filter(({ mark }) => mark === "blocked").map(({ id }) => id);
    return {
      open: `${count(left.length, "step")} of the plan ${work.name}${blocked.length ? ` (blocked: ${blocked.join(", ")})` : ""}`,
      resume: readySteps(work, steps).length
        ? paragraphs(...failures, fill(resumePrompt, { position: position(work, steps) }))
        : undefined,
      finished: steps.filter((step) => isDone(work, step)).map(({ id }) => `step ${id}`),
    };
  }

  function pause(session: Session): void {
    const work = plans.running(session.id);
    if (!work) return;
    plans.save({ ...work, status: "paused" });
    belay.notify(session, `The plan is paused. Resume it with /start-work ${work.name}`);
  }

  return {
    name: "atlas",
    // Each check has a time limit of its own.
    timeoutMs: Number.POSITIVE_INFINITY,
    prompt({ session }) {
      const work = plans.running(session.root.id);
      if (!work || state(session).briefed === work.startedAt) return;
      state(session).briefed = work.startedAt;
      return { context: brief(session, work) };
    },
    async afterTool({ session, call }) {
      const matters = call.kind === "shell" ? !belay.host.can.act : call.kind !== "read" && call.paths.length;
      const work = matters && plans.running(session.root.id);
      if (!work) return;
      if (call.kind === "shell") return witness(belay, session, work, call);
      if (!call.paths.includes(work.file)) return;
      const ticked = unproven(work, plans.steps(work));
      return { context: (await verify(belay, session, work, ticked, state(session).turn.signal)).join("\n\n") };
    },
    async idle({ session, asked, signal }) {
      const work = plans.running(session.id);
      if (!work || (session.agent !== EXECUTOR && !(await belay.canEdit(session)))) return;
      const open = await openWork(session, work, signal).catch((error): OpenWork => {
        signal.throwIfAborted();
        return { open: messageOf(error), resume: messageOf(error) };
      });
      state(session).verified = open ? 0 : work.startedAt;
      return asked && open ? afterQuestion(belay, session, open) : open;
    },
    compaction({ session }) {
      const work = plans.running(session.root.id);
      return { context: work && brief(session, work) };
    },
    settled({ session, outcome }) {
      state(session).turn.abort();
      state(session).turn = new AbortController();
      const work = plans.running(session.id);
      if (!work || outcome.status === "asked") return;
      if (outcome.status !== "done" || state(session).verified !== work.startedAt) return pause(session);
      plans.save({ ...work, status: "complete" });
      const steps = plans.steps(work);
      const checked = steps.filter(({ checks }) => checks.length).length;
      const tally = `${count(steps.length, "step")}, ${checked} verified by a check`;
      belay.notify(session, `The plan ${work.name} is complete: ${tally}.`);
    },
    stop: ({ session }) => pause(session),
  };
}
