import type { Belay } from "../../core/belay.ts";
import type { OpenWork } from "../../core/events.ts";
import type { Hook } from "../../core/feature.ts";
import type { Session } from "../../core/session.ts";
import type { Records } from "../../core/store/store.ts";
import { log } from "../../core/system/log.ts";
import { thisProcess } from "../../core/system/owner.ts";
import { contains } from "../../core/system/paths.ts";
import { Tree } from "../../core/tree.ts";
import { oncePer } from "../../core/util/once-per.ts";
import { fill } from "../../core/util/text.ts";
import { Goals } from "../goal/index.ts";
import brief from "./brief.md";
import conflict from "./conflict.md";
import failed from "./failed.md";
import { namesMainTree } from "./folder-names.ts";
import { describeMerge, listed, merge } from "./merge.ts";
import { redirect, stayInside } from "./redirect.ts";
import { type Worktree, Worktrees } from "./worktrees.ts";

const HOOK = "worktrees";

/** A worktree while a child has it. */
interface Seat {
  owner: Session;
  /** Unset before the child's first tool call and after each merge, so that new work starts from the latest tree. */
  ready?: Promise<Worktree>;
  /** What became of the last work. */
  note?: string;
}

export const childWorktrees = oncePer((belay: Belay): ChildWorktrees => new ChildWorktrees(belay));

/** Keeps children in their worktrees, and merges what they finish. A child's own children share its worktree. */
export class ChildWorktrees {
  private readonly worktrees: Worktrees;
  private readonly folders: Records<string>;
  private readonly seats = new Map<string, Seat>();
  private tidying: Promise<unknown> = Promise.resolve();

  constructor(private readonly belay: Belay) {
    this.worktrees = new Worktrees(belay);
    this.folders = belay.store.records("session-worktree");
  }

  /** Has `create` make a child, in a new worktree if one is `wanted`, and gives the child's id. */
  async house(
    parent: Session,
    wanted: boolean | undefined,
    create: (directory: string) => Promise<string>,
  ): Promise<string> {
    if (!wanted || parent.tree) return create(this.belay.directoryOf(parent));
    if (!this.belay.dispatcher.hooks.some(({ name }) => name === HOOK))
      throw new Error("The config disables worktrees.");
    const worktree = await this.worktrees.create({ keeper: thisProcess() });
    const id = await create(this.worktrees.within(worktree.folder)).catch(async (error) => {
      await this.worktrees.removeIfMerged(worktree);
      throw error;
    });
    this.folders.put(id, parent.id, worktree.folder);
    this.seat(this.belay.session(id, parent), worktree.folder).ready = Promise.resolve(worktree);
    return id;
  }

  /** Puts a child from an earlier process back into its worktree. */
  enter(child: Session): void {
    const folder = child.parent && !child.tree && this.folders.get(child.id);
    if (folder) this.seat(child, folder);
  }

  /** What became of a child's work, for its parent. */
  describe(child: Session): string | undefined {
    const seat = this.seatOf(child);
    if (seat?.owner !== child || !child.tree) return undefined;
    const { root } = child.tree;
    const stranded = this.worktrees.get(root)?.stranded ?? [];
    if (!seat.note) return `Its latest work is not merged. Any changes are kept in ${root}.`;
    return stranded.length ? `${seat.note} No merge carries ${listed(stranded)}, kept in ${root}.` : seat.note;
  }

  /** Removes the worktrees that nobody works in and that hold nothing unmerged. A child that goes on gets a new one. */
  tidy(root?: Session): Promise<unknown> {
    this.tidying = this.tidying.then(async () => {
      for (const [folder, seat] of this.seats) {
        const worktree = this.worktrees.get(folder);
        if (!worktree || (root && (seat.owner.root !== root || this.belay.gate.isActive(seat.owner)))) continue;
        seat.ready = undefined;
        await this.remove(worktree);
      }
      // A host that was killed left its own behind. Only a process that uses worktrees pays for looking.
      for (const orphan of this.seats.size ? this.worktrees.orphans() : [])
        if (!this.seats.has(orphan.folder)) await this.remove(orphan);
    });
    return this.tidying;
  }

  hook(): Hook {
    const { belay } = this;
    const briefing = ({ session }: { session: Session }): { context?: string } => {
      this.enter(session);
      return { context: session.tree && fill(brief, { directory: belay.directoryOf(session) }) };
    };
    return {
      name: HOOK,
      // A merge waits for its turn and for the checks.
      timeoutMs: Number.POSITIVE_INFINITY,
      prompt: briefing,
      compaction: briefing,
      beforeTool: async ({ session, call }) => {
        this.enter(session);
        const seat = this.seatOf(session);
        if (!seat || !session.tree) return;
        seat.note = undefined;
        seat.ready ??= this.open(session.tree.root);
        const worktree = await seat.ready.catch((error) => {
          seat.ready = undefined;
          throw error;
        });
        return redirect(belay, this.worktrees, worktree, call);
      },
      afterTool: async ({ session, changes }) => {
        const worktree = changes.length ? await this.seatOf(session)?.ready : undefined;
        if (worktree) for (const { path } of changes) await this.worktrees.noteWritten(worktree, path);
      },
      permit({ session: { tree }, request }) {
        if (tree && request.kind === "shell" && namesMainTree(request.command, belay.root, tree.root))
          return { deny: stayInside(tree.root) };
        if (tree && "path" in request && contains(belay.root, request.path) && !contains(tree.root, request.path))
          return { deny: `This tool works only on the main tree. ${stayInside(tree.root)}` };
      },
      finishing: ({ session, signal }) => this.finish(session, signal),
      settled: async ({ session }) => {
        if (session.parent || !this.seats.size) return;
        const tidied = this.tidy(session);
        // `belay run` ends the host as soon as the session has settled.
        if (belay.runOwner(session.id)) await tidied;
      },
      deleted: ({ session }) => void (session.tree && this.folders.delete(session.id)),
    };
  }

  private seatOf({ tree }: Session): Seat | undefined {
    return tree && this.seats.get(tree.root);
  }

  private seat(owner: Session, folder: string): Seat {
    owner.tree = new Tree(folder);
    const seat = { owner };
    this.seats.set(folder, seat);
    return seat;
  }

  private async remove(worktree: Worktree): Promise<void> {
    await this.worktrees.removeIfMerged(worktree).catch((error) => log(`Cannot remove ${worktree.folder}`, error));
  }

  private async open(folder: string): Promise<Worktree> {
    await this.tidying;
    const worktree = this.worktrees.get(folder);
    if (!worktree) return this.worktrees.create({ folder, keeper: thisProcess() });
    this.worktrees.save(Object.assign(worktree, { keeper: thisProcess() }));
    if (!(await this.worktrees.unmergedFiles(worktree)).length) await this.worktrees.catchUp(worktree);
    return worktree;
  }

  private async finish(session: Session, signal: AbortSignal): Promise<OpenWork | undefined> {
    const seat = this.seatOf(session);
    if (seat?.owner !== session || !session.tree) return;
    await this.tidying;
    const worktree = this.worktrees.get(session.tree.root);
    if (worktree) await this.worktrees.noteSubmodules(worktree);
    if (!worktree || !(await this.worktrees.unmergedFiles(worktree)).length) {
      Object.assign(seat, { ready: undefined, note: describeMerge({ kind: "merged", files: [], excused: [] }) });
      return;
    }
    const goals = new Goals(this.belay);
    const missing = goals.missingChecks();
    if (missing) return { open: missing };
    const ofGoal = goals.running(session.root.id)?.criteria.filter(({ author }) => author === "user");
    const checks = ofGoal?.flatMap(({ command, cwd }) => (command ? { command, cwd } : [])) ?? goals.userChecks();

    const result = await merge(this.worktrees, worktree, { checks, excusing: true, signal });
    const summary = describeMerge(result);
    if (result.kind === "conflict") return { open: summary, resume: fill(conflict, { files: listed(result.files) }) };
    if (result.kind === "failed") {
      const { command, output } = result.evidence;
      return { open: summary, resume: fill(failed, { command, output }) };
    }
    Object.assign(seat, { ready: undefined, note: summary });
  }
}
