import type { Belay } from "../../core/belay.ts";
import type { Session } from "../../core/session.ts";
import { fingerprint, type Snapshot } from "../../core/tree.ts";
import { type Evidence, runCheck } from "./check.ts";
import { type Criterion, type Goal, Goals } from "./goals.ts";

declare module "../../core/store/journal.ts" {
  interface JournalTypes {
    checking: { command: string };
    /** The ledger: every result of every check, with the fingerprint of the tree that it ran on. */
    check: Evidence & { author: Criterion["author"]; tree: string };
  }
}

/** Brings the evidence of a goal's checks up to date, or of those that `only` picks, and gives the goal. */
export async function verify(
  belay: Belay,
  session: Session,
  signal: AbortSignal,
  only: (criterion: Criterion) => boolean = () => true,
): Promise<Goal> {
  const goals = new Goals(belay);
  const goal = goals.get(session.id) as Goal;
  const before = await belay.tree.snapshot();
  const tree = fingerprint(before);
  const untouched = !(await changesSinceStart(belay, session, before)).length;
  const isCurrent = ({ evidence }: Criterion): boolean =>
    evidence?.tree === tree && evidence.startedAt >= Math.max(session.lastToolAt, goal.activeSince);

  const results = new Map<Criterion, Evidence>();
  for (const criterion of goal.criteria) {
    const { command, cwd, author } = criterion;
    if (!command || !only(criterion) || isCurrent(criterion)) continue;
    belay.journal.add(session, "checking", { command });
    const evidence = await runCheck(belay, command, cwd, signal);
    belay.journal.add(session, "check", { ...evidence, author, tree });
    results.set(criterion, evidence);
  }
  if (!results.size) return goal;

  // Evidence holds for the tree that the checks left behind, so their own files do not expire it.
  const after = await belay.tree.snapshot();
  for (const path of await belay.tree.changes(before, after)) belay.tree.byproducts.add(path);
  return goals.update(session.id, ({ criteria }) => {
    for (const [{ command, cwd }, evidence] of results) {
      for (const criterion of criteria.filter((other) => other.command === command && other.cwd === cwd)) {
        if (untouched && !criterion.evidence) criterion.passedBefore = evidence.passed;
        criterion.seenFailing ||= !evidence.passed;
        criterion.evidence = { ...evidence, tree: fingerprint(after) };
      }
    }
  });
}

/** The files that changed since the goal began, other than by its checks. The first call marks the beginning. */
export async function changesSinceStart(belay: Belay, session: Session, snapshot?: Snapshot): Promise<string[]> {
  const starts = belay.store.records<Snapshot>("goal-start");
  const now = snapshot ?? (await belay.tree.snapshot());
  const start = starts.get(session.id);
  if (!start) starts.put(session.id, belay.root, now);
  return (await belay.tree.changes(start ?? now, now)).filter((path) => !belay.tree.byproducts.has(path));
}
