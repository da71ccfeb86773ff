import { relative } from "node:path";
import type { Project } from "../../core/project.ts";
import type { Records } from "../../core/store/store.ts";
import { isAlive, type Owner } from "../../core/system/owner.ts";
import type { Trustable } from "../../core/trust.ts";
import { distinct } from "../../core/util/distinct.ts";
import { messageOf } from "../../core/util/text.ts";
import type { Step } from "./checklist.ts";
import { ownPath, type PlanFile, planFiles, readSteps } from "./files.ts";

/** The work on one plan. It belongs to the project, so any session in any host can take it up. */
export interface Work {
  name: string;
  file: string;
  status: "active" | "paused" | "complete";
  sessionId: string;
  /** The process that drives it. When that dies, the work is paused. */
  owner: Owner;
  startedAt: number;
  /** Where the steps are carried out and checked. */
  cwd: string;
  /** What the user asked for besides the steps, for the model. */
  extras: string[];
  /** The steps that had checks when the user started the work. The model cannot drop or change those. */
  pinned: Step[];
  /** Checks that were written on this machine. They need no trust, even once the plan is committed. */
  homemade: string[];
  /** Checks that the user trusted, or that the host's rules have allowed since the start. Belay runs no others. */
  approved: string[];
  /** The checks that Belay saw pass, each with its step, as `passKey` joins them. */
  passed: string[];
  notes: string[];
}

interface PlanOverview {
  name: string;
  file: string;
  status: Work["status"] | "not started";
  done: number;
  total: number;
  problem?: string;
}

export const passKey = (step: Step, check: string): string => `${step.id} ${check}`;

export const isProven = (work: Work, step: Step): boolean =>
  step.checks.every((check) => work.passed.includes(passKey(step, check)));

/** A check is the user's once they have trusted it. */
export const authorOf = ({ pinned, homemade }: Work, check: string): "user" | "model" =>
  !homemade.includes(check) && pinned.some(({ checks }) => checks.includes(check)) ? "user" : "model";

/** A project's plans, and the stored work on them. */
export class Plans {
  private readonly records: Records<Work>;

  constructor(private readonly project: Project) {
    this.records = project.store.records("plan");
  }

  /** One file for each name. */
  files(): PlanFile[] {
    return distinct(planFiles(this.project));
  }

  workOn(file: string): Work | undefined {
    const work = this.records.get(file);
    return work?.status === "active" && !isAlive(work.owner) ? { ...work, status: "paused" } : work;
  }

  /** The work that a session is carrying out. */
  running(sessionId: string): Work | undefined {
    const work = this.records.list(sessionId).find(({ status }) => status === "active");
    return work && isAlive(work.owner) ? work : undefined;
  }

  /** The work that a session last started, whatever came of it. */
  latest(sessionId: string): Work | undefined {
    return this.records.list(sessionId).sort((a, b) => b.startedAt - a.startedAt)[0];
  }

  save(work: Work): Work {
    this.records.put(work.file, work.sessionId, work);
    return work;
  }

  update({ file }: Work, change: (work: Work) => void): Work {
    return this.project.store.transaction(() => {
      const work = this.records.get(file) as Work;
      change(work);
      return this.save(work);
    });
  }

  /** The steps as the file has them now, with their pinned checks. Throws if a pinned step is gone. */
  steps(work: Work): Step[] {
    const steps = readSteps(this.project, work.file);
    for (const pinned of work.pinned) {
      const step = steps.find(({ id }) => id === pinned.id);
      if (!step)
        throw new Error(
          `Step ${pinned.id} (${pinned.title}) has a check and is gone from the plan. Put it back: only the user can drop it.`,
        );
      step.checks = [...new Set([...pinned.checks, ...step.checks])];
    }
    if (!steps.length) throw new Error(`The plan ${work.name} has no steps left. Put them back.`);
    return steps;
  }

  overview(): PlanOverview[] {
    return this.files().map(({ name, file }) => {
      const status: PlanOverview["status"] = this.workOn(file)?.status ?? "not started";
      const known = { name, file: relative(this.project.root, file), status };
      try {
        const steps = readSteps(this.project, file);
        return { ...known, done: steps.filter(({ mark }) => mark === "done").length, total: steps.length };
      } catch (error) {
        return { ...known, done: 0, total: 0, problem: messageOf(error) };
      }
    });
  }

  /** A plan's checks. Ticking a box or rewording a step leaves this as it is. */
  trustable(plan: PlanFile): Trustable | undefined {
    const checks = new Set(readSteps(this.project, plan.file).flatMap(({ checks }) => checks));
    // The trust in one of the incumbent's plans passes to its copy.
    return checks.size ? { kind: "plan checks", file: ownPath(plan), content: [...checks].join("\n") } : undefined;
  }
}
