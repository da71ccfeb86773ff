import { randomBytes } from "node:crypto";
import type { Belay } from "../../core/belay.ts";
import type { Outcome } from "../../core/events.ts";
import type { Attachment } from "../../core/host.ts";
import type { ModelRef, Session } from "../../core/session.ts";
import type { Records } from "../../core/store/store.ts";
import { isAlive, thisProcess } from "../../core/system/owner.ts";
import { oncePer } from "../../core/util/once-per.ts";
import { clip, messageOf } from "../../core/util/text.ts";
import { handOff, workerFor } from "../workers/index.ts";
import { childWorktrees } from "../worktrees/index.ts";
import { report, summary } from "./report.ts";
import { taskSettings } from "./settings.ts";
import { Slots } from "./slots.ts";
import { type Group, isOpen, type Task, taskRecords } from "./task.ts";

export interface TaskSpec {
  description: string;
  prompt: string;
  agent: string;
  category?: string;
  model?: ModelRef;
  files?: Attachment[];
  /** Work in a git worktree of its own, which is merged each time that the child finishes. */
  worktree?: boolean;
  group?: Group;
}

/** A task that this process is working on. */
interface Run {
  task: Task;
  child: Session;
  cancelled: AbortController;
  /** Those who wait for the result. If nobody does, the parent reads it in its mail. */
  waiters: Set<() => void>;
  ended: Promise<void>;
}

export const supervisorOf = oncePer((belay: Belay): Supervisor => new Supervisor(belay));

/** Runs child sessions. Each prompt that a child is given ends in exactly one report to its parent. */
export class Supervisor {
  readonly slots: Slots;
  private readonly records: Records<Task>;
  private readonly runs = new Map<string, Run>();

  constructor(private readonly belay: Belay) {
    this.slots = new Slots(belay.config.read(taskSettings).background_task);
    this.records = taskRecords(belay);
  }

  /** Creates a child and queues its prompt. Throws if a budget forbids it. */
  async start(parent: Session, spec: TaskSpec): Promise<Task> {
    const { agent, category, model } = spec;
    const description = clip(spec.description, 80);
    const worker = workerFor(this.belay, spec);
    if (worker && (spec.worktree || parent.tree || spec.files?.length)) {
      throw new Error(`Not handed to ${worker.host}: a worker takes no attachment or worktree.`);
    }
    await this.belay.dispatcher.guard("beforeChild", { session: parent });
    if (worker) {
      const id = randomBytes(8).toString("hex");
      return this.launch(parent, { id, description, agent, category, worker, group: spec.group }, spec);
    }
    const id = await childWorktrees(this.belay).house(parent, spec.worktree, (directory) =>
      this.belay.host.createChild(parent, { title: description, agent, model, directory }),
    );
    return this.launch(parent, { id, description, agent, category, model, group: spec.group }, spec);
  }

  /** Gives a child that has ended, here or in an earlier process, another prompt. */
  async resume(parent: Session, id: string, prompt: string, model?: ModelRef): Promise<Task> {
    await this.belay.dispatcher.guard("beforeChild", { session: parent });
    return this.wake(parent, id, prompt, model);
  }

  /** The same, without counting as another child. The caller has limits of its own. */
  wake(parent: Session, id: string, prompt: string, model?: ModelRef): Task {
    const task = this.childOf(parent, id);
    if (isOpen(task)) throw new Error(`Task ${id} is still ${task.status}. Wait for its result, or cancel it first.`);
    const { description, agent, category, group, worker } = task;
    const identity = { id, description, agent, category, group, worker, model: model ?? task.model };
    return this.launch(parent, { ...identity, prompts: (task.prompts ?? 1) + 1 }, { prompt });
  }

  /** Gives the task once it has ended, in place of the mail that would report it, or as it stands when `signal` aborts. */
  async wait(id: string, signal?: AbortSignal): Promise<Task> {
    const run = this.runs.get(id);
    if (run && !signal?.aborted) {
      // A parent that kept its slot could wait for ever on a child that needs it.
      if (run.child.parent) this.slots.release(run.child.parent);
      await new Promise<void>((resolve) => {
        const leave = (): void => {
          run.waiters.delete(leave);
          signal?.removeEventListener("abort", leave);
          resolve();
        };
        run.waiters.add(leave);
        signal?.addEventListener("abort", leave);
      });
    }
    const task = run?.task ?? this.get(id);
    if (!task) throw new Error(`There is no task ${id}.`);
    this.handOver(task);
    return task;
  }

  /** Waits for a task on behalf of a tool call, and ends it if the call is aborted. */
  async attend(id: string, signal: AbortSignal): Promise<Task> {
    const task = await this.wait(id, signal);
    const parent = this.belay.session(task.parentId);
    if (isOpen(task)) await this.cancel(id, this.belay.gate.interruption(parent)?.reason ?? "Interrupted.");
    return task;
  }

  /** Ends a task and all beneath it. Its report wakes nobody. */
  async cancel(id: string, reason: string): Promise<void> {
    const run = this.runs.get(id);
    if (!run) return;
    run.cancelled.abort(reason);
    await this.belay.gate.interrupt(run.child, reason);
    await run.ended;
  }

  /** Ends the open tasks of one parent, or of all. */
  async cancelAll(reason: string, parent?: Session): Promise<void> {
    const runs = [...this.runs.values()].filter(({ child }) => !parent || child.parent === parent);
    await Promise.all(runs.map(({ task }) => this.cancel(task.id, reason)));
  }

  get(id: string): Task | undefined {
    return this.runs.get(id)?.task ?? this.records.get(id);
  }

  /** The task that a session is working on now. */
  running(child: Session): Task | undefined {
    return this.runs.get(child.id)?.task;
  }

  /** A parent's tasks, oldest first. */
  list(parent: Session): Task[] {
    return this.records.list(parent.id).map((task) => this.runs.get(task.id)?.task ?? task);
  }

  /** Throws unless the task is this parent's. */
  childOf(parent: Session, id: string): Task {
    const task = this.get(id);
    if (task?.parentId === parent.id) return task;
    const known = this.list(parent).slice(-10);
    throw new Error(`You have no task "${id}". Your latest: ${known.map((each) => each.id).join(", ") || "none"}.`);
  }

  /** Closes the tasks that died with another process. The parent hears of them with its next prompt. */
  closeOrphans(parent: Session): void {
    for (const task of this.list(parent).filter((task) => isOpen(task) && !isAlive(task.owner))) {
      Object.assign(task, { status: "aborted", reason: "The host ended before it did.", endedAt: Date.now() });
      if (task.group) this.save(task);
      else this.saveWithReport(task, "quiet");
    }
  }

  private launch(
    parent: Session,
    identity: Pick<Task, "id" | "description" | "agent" | "category" | "model" | "group" | "worker" | "prompts">,
    input: Pick<TaskSpec, "prompt" | "files">,
  ): Task {
    const task = this.save({
      ...identity,
      parentId: parent.id,
      status: "queued",
      reason: "",
      reply: "",
      toolCalls: 0,
      tokens: 0,
      cost: 0,
      startedAt: Date.now(),
      owner: thisProcess(),
    });
    const { agent, category, model } = task;
    const child = Object.assign(this.belay.session(task.id, parent), { agent, category, model });
    if (task.group) this.slots.groups.set(child, task.group);
    childWorktrees(this.belay).enter(child);
    const cancelled = new AbortController();
    // The parent may have been stopped while the host was creating the child.
    if (this.belay.gate.isHalted(parent)) cancelled.abort("Its parent was stopped.");
    const release = this.belay.gate.hold(parent);
    const ended = this.work(task, child, input, cancelled.signal)
      .catch((error): Outcome => ({ status: "failed", reason: messageOf(error), reply: "" }))
      .then((outcome) => this.finish(run, outcome))
      .finally(release);
    const run: Run = { task, child, cancelled, waiters: new Set(), ended };
    this.runs.set(task.id, run);
    return task;
  }

  private async work(
    task: Task,
    child: Session,
    { prompt, files }: Pick<TaskSpec, "prompt" | "files">,
    cancelled: AbortSignal,
  ): Promise<Outcome> {
    await this.slots.acquire(child, cancelled);
    if (cancelled.aborted) {
      const reason = `${cancelled.reason} It had not started, so send its whole prompt again.`;
      return { status: "aborted", reason, reply: "" };
    }
    this.save(Object.assign(task, { status: "running" }));
    if (!task.worker) return this.belay.gate.start(child, prompt, files);
    const onToolCalls = (toolCalls: number): void => void Object.assign(task, { toolCalls });
    return handOff(this.belay, child, { ...task.worker, prompt, cancelled, onToolCalls });
  }

  private finish({ task, child, cancelled, waiters }: Run, { status, reason, reply }: Outcome): void {
    Object.assign(task, { status, reason, reply, model: child.model, endedAt: Date.now() });
    task.merge = childWorktrees(this.belay).describe(child);
    this.runs.delete(task.id);
    this.slots.release(child);
    this.saveWithReport(task, cancelled.signal.aborted ? "quiet" : undefined, waiters.size > 0);
    for (const leave of waiters) leave();
  }

  private saveWithReport(task: Task, wake?: "quiet", awaited = false): void {
    const { store, inbox } = this.belay;
    store.transaction(() => {
      task.mailId = inbox.post(task.parentId, { source: `task "${task.description}"`, text: report(task), wake });
      this.save(task);
      if (awaited) this.handOver(task);
    });
  }

  /** Keeps the mail from going out, as a caller reports the task. Unless it is of a group, that is a tool's result. */
  private handOver(task: Task): void {
    if (!task.mailId) return;
    if (task.group) this.belay.inbox.withdraw(task.mailId);
    else this.belay.gate.hand(this.belay.session(task.parentId), task.mailId, summary(task));
  }

  private save(task: Task): Task {
    this.records.put(task.id, task.parentId, task);
    this.belay.store.ring("journal");
    return task;
  }
}
