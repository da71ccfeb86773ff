import type { Belay } from "../../core/belay.ts";
import type { ToolCall } from "../../core/events.ts";
import type { Session } from "../../core/session.ts";
import { fill } from "../../core/text.ts";
import { fingerprint, type Snapshot } from "../../core/tree.ts";
import { type Evidence, runCheck, usefulEnd } from "./check.ts";
import { type Criterion, type Goal, Goals } from "./goals.ts";
import proposeAgain from "./propose-again.md";
import runYourself from "./run-yourself.md";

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
  const before = await belay.tree.snapshot();
  const tree = fingerprint(before);
  // What Belay cannot run again holds only for the tree that it was seen on.
  const goal = goals.update(session.id, ({ criteria }) => {
    for (const criterion of criteria)
      if (criterion.unapproved && criterion.evidence?.tree !== tree) delete criterion.evidence;
  });
  const untouched = !(await changesSinceStart(belay, session, before)).length;
  const isCurrent = ({ evidence }: Criterion): boolean =>
    evidence?.tree === tree && evidence.startedAt >= Math.max(session.lastToolAt, goal.activeSince);

  const results = new Map<Criterion, Evidence>();
  for (const criterion of goal.criteria) {
    const { command, cwd, author } = criterion;
    if (!command || criterion.unapproved || !only(criterion) || isCurrent(criterion)) continue;
    belay.journal.add(session, "checking", { command });
    const evidence = await runCheck(
      belay,
      command,
      cwd,
      signal,
      author === "model" ? belay.host.sandbox?.() : undefined,
    );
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
        record(criterion, { ...evidence, tree: fingerprint(after) }, untouched);
      }
    }
  });
}

/** Takes the host's own report of a shell call as evidence for a check that Belay may not run. */
export async function witness(belay: Belay, session: Session, call: ToolCall, output: string): Promise<void> {
  const { command = "", exitCode } = call;
  if (exitCode === undefined) return;
  const goals = new Goals(belay);
  const isIt = (criterion: Criterion): boolean => !!criterion.unapproved && criterion.command === command.trim();
  if (!goals.running(session.id)?.criteria.some(isIt)) return;
  const snapshot = await belay.tree.snapshot();
  const untouched = !(await changesSinceStart(belay, session, snapshot)).length;
  const result = { command, passed: exitCode === 0, exitCode, timedOut: false, output: usefulEnd(output) };
  const evidence = { ...result, startedAt: Date.now(), durationMs: 0, tree: fingerprint(snapshot) };
  belay.journal.add(session, "check", { ...evidence, author: "model" });
  goals.update(session.id, ({ criteria }) => {
    for (const criterion of criteria.filter(isIt)) record(criterion, evidence, untouched);
  });
}

function record(criterion: Criterion, evidence: Evidence & { tree: string }, untouched: boolean): void {
  if (untouched && !criterion.evidence) criterion.passedBefore = evidence.passed;
  criterion.seenFailing ||= !evidence.passed;
  criterion.evidence = evidence;
}

/** What to tell the model about the checks that wait for it, if any do. */
export function askToRun({ host }: Belay, { criteria }: Goal): string | undefined {
  const waiting = criteria.flatMap(({ unapproved, evidence, command }) => (unapproved && !evidence && command) || []);
  return waiting.length ? fill(host.can.act ? proposeAgain : runYourself, { commands: waiting.join("\n") }) : undefined;
}

/** The files that changed since the goal began, other than by its checks. The first call marks the beginning. */
export async function changesSinceStart(belay: Belay, session: Session, snapshot?: Snapshot): Promise<string[]> {
  const starts = belay.store.records<Snapshot>("goal-start");
  const now = snapshot ?? (await belay.tree.snapshot());
  const start = starts.get(session.id);
  if (!start) starts.put(session.id, belay.root, now);
  return (await belay.tree.changes(start ?? now, now)).filter((path) => !belay.tree.byproducts.has(path));
}
