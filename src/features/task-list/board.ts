import type { Belay } from "../../core/belay.ts";
import type { Json } from "../../core/config/jsonc.ts";
import type { Records } from "../../core/store/store.ts";
import type { ToolContext } from "../../core/tools/tool.ts";
import { clip } from "../../core/util/text.ts";
import { describeResult, type Evidence, runCheck } from "../goal/index.ts";

const MAX_ITEMS = 5000;

export const STATUSES = ["pending", "claimed", "in_progress", "completed", "deleted"] as const;

/** One task on a list. */
export interface Item {
  id: string;
  subject: string;
  description?: string;
  status: (typeof STATUSES)[number];
  author: string;
  owner?: string;
  blockedBy: string[];
  /** A command that must pass before the task is completed. It never changes. */
  check?: string;
  evidence?: Evidence;
  /** It is completed in its owner's worktree, where nobody else can see the work yet. */
  unmerged?: true;
  activeForm?: string;
  repoURL?: string;
  parentID?: string;
  metadata?: Json;
}

/** Who acts on a list. Only a lead hands out, takes over and deletes the tasks of others. */
export interface Actor {
  name: string;
  isLead: boolean;
  inWorktree?: boolean;
}

type Draft = Omit<Item, "id" | "status" | "author" | "owner" | "blockedBy" | "evidence"> & {
  blockedBy?: string[];
  blocks?: string[];
};

type Change = Partial<Pick<Item, "subject" | "description" | "status" | "owner" | "activeForm" | "metadata">> & {
  addBlockedBy?: string[];
  addBlocks?: string[];
};

export const isOpen = ({ status }: Item): boolean => status !== "completed" && status !== "deleted";

const isClaim = (status: Change["status"]): boolean => status === "claimed" || status === "in_progress";

/** Whether setting this status makes a free task the actor's. */
const takes = (status: Change["status"]): boolean => isClaim(status) || status === "completed";

function changed(actor: Actor, item: Item, { addBlockedBy, addBlocks, metadata, ...change }: Change): Item {
  const { status } = change;
  const keptOwner = status === "pending" ? undefined : (item.owner ?? (takes(status) ? actor.name : undefined));
  const entries = Object.entries({ ...item.metadata, ...metadata }).filter(([, value]) => value !== null);
  const isCompleted = (status ?? item.status) === "completed";
  return {
    ...item,
    ...change,
    owner: change.owner ?? keptOwner,
    metadata: entries.length ? Object.fromEntries(entries) : undefined,
    unmerged: (isCompleted && (isOpen(item) ? actor.inWorktree : item.unmerged)) || undefined,
  };
}

/** A list of tasks that sessions share. Each change is one transaction, so a claim has one winner among all processes. */
export class Board {
  private readonly records: Records<Item>;

  constructor(
    private readonly belay: Belay,
    private readonly name: string,
  ) {
    this.records = belay.store.records("board-item");
  }

  list(): Item[] {
    return this.records.list(this.name).filter(({ status }) => status !== "deleted");
  }

  get(id: string): Item {
    const item = this.records.get(this.key(id.replace(/^#/, "")));
    if (!item) throw new Error(`There is no task ${id} on this list.`);
    return item;
  }

  /** The tasks that keep `worker` from beginning this one. */
  blockers(item: Item, worker = item.owner): string[] {
    const blocks = (other: Item): boolean => isOpen(other) || (!!other.unmerged && other.owner !== worker);
    return item.blockedBy.filter((id) => blocks(this.get(id)));
  }

  /** The tasks that name one of these among those that they wait for. */
  dependents(items: Item[]): Item[] {
    return items.length ? this.list().filter(({ blockedBy }) => items.some(({ id }) => blockedBy.includes(id))) : [];
  }

  /** One line for each task. */
  describe(items: Item[]): string {
    const line = (item: Item): string => {
      const blockers = this.blockers(item);
      const waits = blockers.length && `waits for ${blockers.join(", ")}`;
      const notes = [item.status, item.owner, item.unmerged && "merged when its owner's turn ends", waits];
      return `#${item.id} [${notes.filter(Boolean).join("; ")}] ${clip(item.subject, 200)}`;
    };
    return items.map(line).join("\n") || "No tasks.";
  }

  create(actor: Actor, { blockedBy, blocks, ...draft }: Draft): Item {
    return this.belay.store.transaction(() => {
      const counters = this.belay.store.records<number>("board-counter");
      const number = (counters.get(this.name) ?? 0) + 1;
      if (number > MAX_ITEMS && this.list().length >= MAX_ITEMS)
        throw new Error(`A list holds at most ${MAX_ITEMS} tasks. Delete some.`);
      counters.put(this.name, this.name, number);
      const { id } = this.save({ id: String(number), ...draft, status: "pending", author: actor.name, blockedBy: [] });
      return this.link(id, blockedBy, blocks);
    });
  }

  /** Applies a change. If it completes a task that has a check, that runs first, with the caller's permissions. */
  async update(actor: Actor, id: string, change: Change, context: ToolContext): Promise<Item> {
    const known = this.get(id);
    let { evidence } = known;
    if (change.status === "completed" && known.check && known.status !== "completed") {
      this.checkAllowed(actor, known, change);
      evidence = await this.pass(known.id, known.check, context);
    }
    return this.belay.store.transaction(() => {
      const item = this.link(known.id, change.addBlockedBy, change.addBlocks);
      this.checkAllowed(actor, item, change);
      return this.save({ ...changed(actor, item, change), evidence });
    });
  }

  /** Puts the tasks that an owner has not delivered back for anyone to claim, and gives them. */
  release(owner: string): Item[] {
    return this.belay.store.transaction(() =>
      this.list()
        .filter((item) => item.owner === owner && (isOpen(item) || item.unmerged))
        .map((item) => this.save({ ...item, status: "pending", owner: undefined, unmerged: undefined })),
    );
  }

  /** Records that an owner's worktree has been merged, and gives the tasks that this delivers. */
  merged(owner: string): Item[] {
    return this.list()
      .filter((item) => item.owner === owner && item.unmerged)
      .map((item) => this.save({ ...item, unmerged: undefined }));
  }

  clear(): void {
    for (const { id } of this.records.list(this.name)) this.records.delete(this.key(id));
    this.belay.store.records("board-counter").delete(this.name);
  }

  /** Throws if the actor may not make this change. */
  private checkAllowed(actor: Actor, item: Item, { status, owner }: Change): void {
    const { id } = item;
    const claims = isClaim(status);
    const othersOwn = item.owner !== undefined && item.owner !== actor.name;
    if (item.status === "deleted") throw new Error(`Task ${id} was deleted.`);
    if (item.status === "completed" && status && (claims || (!actor.isLead && status !== "completed")))
      throw new Error(`Task ${id} is already completed. Only the lead can set it to pending again.`);
    if (othersOwn && (!actor.isLead || (claims && !owner)))
      throw new Error(`Task ${id} is already claimed by ${item.owner}. Only the lead can hand it over, with "owner".`);
    if (!actor.isLead && owner && owner !== actor.name) throw new Error("Only the lead can give a task to another.");
    if (!actor.isLead && status === "deleted" && item.author !== actor.name)
      throw new Error(`Only the lead or its author can delete task ${id}.`);
    // A task may be handed out ahead of time, but not begun.
    const isHandedOut = status === "claimed" && actor.isLead && owner;
    const blockers = takes(status) && !isHandedOut ? this.blockers(item, actor.name) : [];
    if (blockers.length) throw new Error(`Task ${id} is blocked by ${blockers.join(", ")}.`);
  }

  private async pass(id: string, command: string, { session, permit, signal }: ToolContext): Promise<Evidence> {
    await permit({ kind: "shell", command, sandboxed: true });
    const { belay } = this;
    const evidence = await runCheck(belay, command, belay.directoryOf(session), signal, belay.host.sandbox?.());
    if (evidence.passed) return evidence;
    throw new Error(`Task ${id} stays open: \`${command}\` ${describeResult(evidence)}.\n${evidence.output}`);
  }

  private link(id: string, blockedBy: string[] = [], blocks: string[] = []): Item {
    for (const other of blockedBy) this.block(this.get(id), this.get(other).id);
    for (const other of blocks) this.block(this.get(other), id);
    return this.get(id);
  }

  private block(item: Item, blocker: string): void {
    // A set's iterator also visits what is added on the way.
    const upstream = new Set([blocker]);
    for (const id of upstream) for (const next of this.get(id).blockedBy) upstream.add(next);
    if (upstream.has(item.id)) throw new Error(`Task ${item.id} cannot wait for task ${blocker}: that makes a cycle.`);
    this.save({ ...item, blockedBy: [...new Set([...item.blockedBy, blocker])] });
  }

  private save(item: Item): Item {
    this.records.put(this.key(item.id), this.name, item);
    return item;
  }

  private key(id: string): string {
    return `${this.name}#${id}`;
  }
}
