import { describeProblem } from "../../core/config/config.ts";
import type { Project } from "../../core/project.ts";
import type { Records } from "../../core/store/store.ts";
import { isAlive, type Owner, thisProcess } from "../../core/system/owner.ts";
import type { Snapshot } from "../../core/tree.ts";
import type { Evidence } from "./check.ts";
import { goalSettings } from "./settings.ts";

export interface Criterion {
  author: "user" | "model";
  description: string;
  /** Without a command, a criterion stays unverified. */
  command?: string;
  cwd: string;
  /** Unknown for a check that was added after the work began. */
  passedBefore?: boolean;
  seenFailing?: boolean;
  /** A command of the model's that was failing when the model put this criterion in its place. */
  replaces?: string;
  /** The model's command has not passed this host's permission rules, so Belay does not run it. */
  unapproved?: boolean;
  /** The latest result, and the fingerprint of the tree that it holds for. */
  evidence?: Evidence & { tree: string };
}

export interface Goal {
  sessionId: string;
  directory: string;
  objective: string;
  status: "active" | "paused" | "complete" | "cancelled";
  /** Why the goal is not active. */
  reason?: string;
  /** The process that drives the goal. When it dies, the goal is paused. */
  owner: Owner;
  /** When the goal was last started or resumed. */
  activeSince: number;
  /** When the user last spoke. They may have changed what the checks depend on, such as a service. */
  promptedAt?: number;
  /** The config made a goal of an ordinary prompt, which may ask for no work at all. */
  implicit?: boolean;
  criteria: Criterion[];
  /** The model's own word that it cannot go on. */
  blocked?: string;
  changedFiles: string[];
}

export const isUnfinished = (goal?: Goal): goal is Goal => goal?.status === "active" || goal?.status === "paused";

/** The stored goals, one for each session. Hosts and the CLI change them through here. */
export class Goals {
  private readonly records: Records<Goal>;
  private readonly starts: Records<Snapshot>;

  constructor(private readonly project: Project) {
    this.records = project.store.records("goal");
    this.starts = project.store.records("goal-start");
  }

  get(sessionId: string): Goal | undefined {
    const goal = this.records.get(sessionId);
    return goal && asItStands(goal);
  }

  running(sessionId: string): Goal | undefined {
    const goal = this.get(sessionId);
    return goal?.status === "active" ? goal : undefined;
  }

  /** The project's goals, oldest first. */
  list(): Goal[] {
    return this.records.list(this.project.root).map(asItStands);
  }

  /** Starts a goal with the user's `checks` and those in the config, in place of the session's earlier goal. */
  start(sessionId: string, objective: string, checks: string[] = [], implicit = false): Goal {
    const goal: Goal = {
      sessionId,
      directory: this.project.directory,
      objective,
      status: "active",
      owner: this.project.runOwner(sessionId) ?? thisProcess(),
      activeSince: Date.now(),
      implicit,
      criteria: [],
      changedFiles: [],
    };
    this.addUserChecks(goal, checks);
    this.project.store.transaction(() => {
      this.records.delete(sessionId);
      this.starts.delete(sessionId);
      this.records.put(sessionId, this.project.root, goal);
    });
    return goal;
  }

  /** Makes a goal active again. It keeps its owner only if asked to. */
  resume(sessionId: string, checks: string[] = [], owner: Owner = thisProcess()): Goal {
    return this.update(sessionId, (goal) => {
      Object.assign(goal, { status: "active", reason: undefined, blocked: undefined, activeSince: Date.now() });
      goal.owner = this.project.runOwner(sessionId) ?? owner;
      this.addUserChecks(goal, checks);
    });
  }

  /** Moves a paused goal to another session, in whatever host. */
  handOver(from: string, to: string): void {
    const { store, root } = this.project;
    store.transaction(() => {
      const goal = this.get(from);
      if (goal?.status !== "paused") throw new Error(`The goal of session ${from} is not paused. Pause it first.`);
      const start = this.starts.get(from);
      const criteria = goal.criteria.map((criterion) => ({ ...criterion, unapproved: criterion.author === "model" }));
      for (const id of [from, to]) for (const records of [this.records, this.starts]) records.delete(id);
      this.records.put(to, root, { ...goal, sessionId: to, criteria });
      if (start) this.starts.put(to, root, start);
    });
  }

  end(sessionId: string, status: Exclude<Goal["status"], "active">, reason: string): Goal {
    return this.update(sessionId, (goal) => Object.assign(goal, { status, reason }));
  }

  update(sessionId: string, change: (goal: Goal) => void): Goal {
    return this.project.store.transaction(() => {
      const goal = this.records.get(sessionId);
      if (!goal) throw new Error("This session has no goal.");
      change(goal);
      this.records.put(sessionId, this.project.root, goal);
      return goal;
    });
  }

  /** The files that the agent changed since the goal began, which the first call marks. A check may have changed them too. */
  async changesSinceStart(sessionId: string, now: Snapshot): Promise<string[]> {
    const { root, tree } = this.project;
    const start = this.starts.get(sessionId);
    if (!start) this.starts.put(sessionId, root, now);
    const known = new Set(this.get(sessionId)?.changedFiles);
    const changed = await tree.changes(start ?? now, now);
    return changed.filter((path) => known.has(path) || !tree.byproducts.has(path));
  }

  /** Why the configured checks cannot all be run. No goal is done while that is so. */
  missingChecks(): string | undefined {
    const untrusted = this.project.config.untrusted.find(({ kind }) => kind === "checks");
    if (untrusted) return `the checks in ${untrusted.file} are not trusted; read them, then run \`belay trust\``;
    const broken = this.project.config.problems.find(({ keys }) => keys.some((key) => /^checks?$/i.test(key)));
    return broken && `the configured checks cannot be read (${describeProblem(broken)})`;
  }

  /** The user's checks, each with the folder that it runs in: those `given`, and those in the config. */
  userChecks(given: string[] = []): { command: string; cwd: string }[] {
    const { config, directory } = this.project;
    const configFolder = config.sourceOf("checks")?.project ?? directory;
    return [
      ...given.map((command) => ({ command, cwd: directory })),
      ...config.read(goalSettings).checks.map((command) => ({ command, cwd: configFolder })),
    ];
  }

  /** Whether the user gave the goal checks that a new goal would not get from the config. */
  hasOwnChecks({ criteria }: Goal): boolean {
    const configured = this.userChecks().map(({ command }) => command);
    return criteria.some(({ author, command = "" }) => author === "user" && !configured.includes(command));
  }

  private addUserChecks(goal: Goal, given: string[]): void {
    for (const { command, cwd } of this.userChecks(given)) {
      const known = goal.criteria.find((criterion) => criterion.command === command && criterion.cwd === cwd);
      if (known) Object.assign(known, { author: "user", unapproved: false });
      else goal.criteria.push({ author: "user", description: command, command, cwd });
    }
  }
}

function asItStands(goal: Goal): Goal {
  const orphaned = goal.status === "active" && !isAlive(goal.owner);
  return orphaned ? { ...goal, status: "paused", reason: "Its process ended." } : goal;
}
