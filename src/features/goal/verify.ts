import type { Belay } from "../../core/belay.ts";
import type { ToolCall } from "../../core/events.ts";
import type { Session } from "../../core/session.ts";
import { fingerprint } from "../../core/tree.ts";
import { fill } from "../../core/util/text.ts";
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
  let snapshot = await belay.tree.snapshot();
  const tree = fingerprint(snapshot);
  const changed = new Set(await goals.changesSinceStart(session.id, snapshot));
  const untouched = !changed.size;
  const goal = goals.update(session.id, (stored) => {
    stored.changedFiles = [...changed];
    // What Belay cannot run again holds only for the tree that it was seen on.
    for (const criterion of stored.criteria)
      if (criterion.unapproved && criterion.evidence?.tree !== tree) delete criterion.evidence;
  });
  const since = Math.max(session.lastToolAt, goal.activeSince, goal.promptedAt ?? 0);
  const isCurrent = ({ evidence }: Criterion): boolean => evidence?.tree === tree && evidence.startedAt >= since;
  const due = goal.criteria.filter((each) => each.command && !each.unapproved && only(each) && !isCurrent(each));
  if (!due.length) return goal;

  const results = new Map<Criterion, Evidence>();
  // The user's checks come last, so that none of the model's can change the tree behind them.
  for (const author of ["model", "user"] as const) {
    const own = due.filter((criterion) => criterion.author === author);
    if (!own.length) continue;
    for (const criterion of own) {
      const { command = "", cwd } = criterion;
      const sandbox = author === "model" ? belay.host.sandbox?.() : undefined;
      results.set(criterion, await runOnRecord(belay, session, { command, cwd, author, tree, sandbox }, signal));
    }
    const { after, written } = await belay.tree.afterChecks(snapshot);
    if (author === "model") for (const path of written) changed.add(path);
    snapshot = after;
  }

  return goals.update(session.id, (stored) => {
    stored.changedFiles = [...changed].sort();
    for (const [{ command, cwd }, evidence] of results) {
      for (const criterion of stored.criteria.filter((other) => other.command === command && other.cwd === cwd)) {
        // Evidence holds for the tree that the checks left behind, so their own files do not expire it.
        record(criterion, { ...evidence, tree: fingerprint(snapshot) }, untouched);
      }
    }
  });
}

/** `tree` is the fingerprint of the tree that it runs on. */
type Check = { command: string; cwd: string; author: Criterion["author"]; tree: string; sandbox?: string[] };

/** Runs a check, and enters it in the ledger. */
export async function runOnRecord(
  belay: Belay,
  session: Session,
  check: Check,
  signal: AbortSignal,
): Promise<Evidence> {
  const { command, cwd, author, tree, sandbox } = check;
  belay.journal.add(session, "checking", { command });
  const evidence = await runCheck(belay, command, cwd, signal, sandbox);
  belay.journal.add(session, "check", { ...evidence, author, tree });
  return evidence;
}

/** Takes the host's own report of a shell call as evidence for a check that Belay may not run. */
export async function witness(belay: Belay, session: Session, call: ToolCall, output: string): Promise<void> {
  const { command = "", exitCode } = call;
  if (exitCode === undefined) return;
  const goals = new Goals(belay);
  const isIt = (criterion: Criterion): boolean => !!criterion.unapproved && criterion.command === command.trim();
  if (!goals.running(session.id)?.criteria.some(isIt)) return;
  const snapshot = await belay.tree.snapshot();
  const untouched = !(await goals.changesSinceStart(session.id, snapshot)).length;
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
