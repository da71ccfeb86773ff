import { existsSync, realpathSync } from "node:fs";
import { basename, relative, resolve } from "node:path";
import type { Belay } from "../../core/belay.ts";
import type { Command } from "../../core/feature.ts";
import type { Session } from "../../core/session.ts";
import { thisProcess } from "../../core/system/owner.ts";
import { suggest } from "../../core/util/text.ts";
import { Worktrees } from "../worktrees/index.ts";
import {
  adopt,
  boulderPlan,
  cameWithRepository,
  incumbentNotes,
  type PlanFile,
  planFiles,
  readSteps,
  setMark,
} from "./files.ts";
import { Plans, type Work } from "./plans.ts";

export const EXECUTOR = "atlas";

const WORKTREE = /(?:^|\s)--worktree[= ]\s*(?:"([^"]+)"|'([^']+)'|([^\s-]\S*))/;
const USAGE = "Usage: /start-work [plan] [--worktree <path>] [--make-pr] [--ship]";
const DELIVERY: Record<string, string> = {
  "--make-pr": "Work on a branch of its own. Before you close the last step, push it and open a pull request.",
  "--ship":
    "Work on a branch of its own. Before you close the last step, push it, open a pull request, fix what CI and reviews find, and merge it.",
};

export function startWork(belay: Belay, autoCommit: boolean): Command {
  const plans = new Plans(belay);

  function choose(session: Session, wanted: string): PlanFile {
    const all = plans.files();
    if (!all.length) throw new Error("There is no plan in .belay/plans. The prometheus agent writes one with you.");
    const named = (name: string): PlanFile | undefined =>
      all.find((plan) => plan.name === name) ?? all.find((plan) => plan.name.toLowerCase() === name.toLowerCase());
    if (wanted) {
      const name = basename(wanted).replace(/\.md$/i, "");
      const partial = all.filter((plan) => plan.name.toLowerCase().includes(name.toLowerCase()));
      const found = named(name) ?? (partial.length === 1 ? partial[0] : undefined);
      if (found) return found;
      const names = all.map((plan) => plan.name);
      throw new Error(`There is no plan "${name}". ${suggest(name, names)}`);
    }
    const begun = all
      .flatMap(({ file }) => plans.workOn(file) ?? [])
      .filter(({ status }) => status !== "complete")
      .sort((a, b) => b.startedAt - a.startedAt);
    const unfinished = plans
      .overview()
      .filter(({ done, total, problem }) => problem || done < total)
      .map(({ name }) => name);
    const resumed = (begun.find(({ sessionId }) => sessionId === session.id) ?? begun[0])?.name;
    const inBoulder = boulderPlan(belay, (problem) => belay.warn(problem, session));
    const found = named(resumed ?? unfinished.find((name) => name === inBoulder || unfinished.length === 1) ?? "");
    if (found) return found;
    if (!unfinished.length) throw new Error("No plan has an open step.");
    throw new Error(`Name the plan: /start-work ${unfinished.join(" | ")}`);
  }

  /** Throws if the plan has checks that the repository brought and the user has not trusted. */
  async function vetChecks(plan: PlanFile, homemade: string[] = []): Promise<Pick<Work, "approved" | "homemade">> {
    const trustable = plans.trustable(plan);
    const checks = trustable?.content.split("\n") ?? [];
    if (!trustable || belay.trust.allows(trustable)) return { approved: checks, homemade };
    const origins = planFiles(belay).filter(({ name }) => name === plan.name);
    const isForeign = (await Promise.all(origins.map((origin) => cameWithRepository(belay, origin)))).includes(true);
    if (!isForeign || checks.every((check) => homemade.includes(check))) return { approved: [], homemade: checks };
    throw new Error(
      `The checks in ${relative(belay.root, plan.file)} are not trusted. Read them, then run \`belay trust\`.`,
    );
  }

  async function worktreeAt(path: string, name: string): Promise<string> {
    const folder = resolve(belay.directory, path);
    if (!existsSync(folder))
      await new Worktrees(belay).create({ folder, branch: `plan/${name.replace(/[^\w-]+/g, "-")}` });
    return realpathSync(folder);
  }

  return {
    name: "start-work",
    description: "Carry out a plan, or resume one",
    get agent() {
      return belay.kit.agents.some(({ name }) => name === EXECUTOR) ? EXECUTOR : undefined;
    },
    async run(session, args) {
      if (session.parent) throw new Error("A plan belongs to the main session.");
      const words = args.replace(WORKTREE, "").trim().split(/\s+/);
      const flags = words.filter((word) => word.startsWith("--"));
      if (flags.some((flag) => !DELIVERY[flag])) throw new Error(USAGE);
      const wanted = words.filter((word) => !flags.includes(word)).join(" ");
      const plan = choose(session, wanted.replace(/^["'@]+|["']$/g, ""));
      const steps = readSteps(belay, plan.file);
      if (!steps.length) throw new Error(`The plan ${plan.name} has no steps. Write each as "- [ ] 1. Title".`);

      const earlier = plans.workOn(plan.file);
      const vetted = await vetChecks(plan, earlier?.homemade);
      if (earlier?.status === "complete" && steps.every(({ mark }) => mark === "done"))
        return { notice: `The plan ${plan.name} is already complete.` };
      const resumed = earlier?.status === "complete" ? undefined : earlier;
      const worktree = WORKTREE.exec(args)?.slice(1).join("");
      const cwd = worktree ? await worktreeAt(worktree, plan.name) : (resumed?.cwd ?? resolve(plan.file, "../../.."));
      const notes = earlier?.notes ?? incumbentNotes(belay, plan.name);
      const file = plan.incumbent ? adopt(belay, plan) : plan.file;
      const commits = autoCommit ? ["Commit each step's work once it is done."] : [];
      const extras = [...(resumed?.extras ?? []), ...commits, ...flags.flatMap((flag) => DELIVERY[flag] ?? [])];

      // The user may have cleared the way since.
      for (const { id } of steps.filter(({ mark }) => mark === "blocked")) setMark(belay, file, id, "open");

      // The agent may be the one who took them out.
      const checks = steps.flatMap((step) => step.checks);
      const dropped = resumed?.pinned.flatMap((step) => step.checks).filter((check) => !checks.includes(check));
      if (dropped?.length) belay.notify(session, `The plan no longer has these checks: ${dropped.join(", ")}`);

      const other = plans.running(session.id);
      if (other) plans.save({ ...other, status: "paused" });
      plans.save({
        name: plan.name,
        file,
        status: "active",
        sessionId: session.id,
        owner: belay.runOwner(session.id) ?? thisProcess(),
        startedAt: Date.now(),
        cwd,
        extras: [...new Set(extras)],
        pinned: steps.filter(({ checks }) => checks.length),
        ...vetted,
        passed: earlier?.passed ?? [],
        notes,
      });
      return { prompt: `${resumed ? "Resume" : "Carry out"} the plan in ${relative(belay.directory, file)}.` };
    },
  };
}
