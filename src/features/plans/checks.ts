import type { Belay } from "../../core/belay.ts";
import type { ToolCall } from "../../core/events.ts";
import { perSession, type Session } from "../../core/session.ts";
import { slashedRoute } from "../../core/system/paths.ts";
import { fingerprint } from "../../core/tree.ts";
import { describeResult, type Evidence, runOnRecord } from "../goal/index.ts";
import type { Step } from "./checklist.ts";
import { setMark } from "./files.ts";
import { authorOf, Plans, passKey, type Work } from "./plans.ts";

/** The commands that passed in the host's own shell, each with the state of the tree then. */
const witnessed = perSession(() => new Map<string, string>());

/** The state of the tree, whichever boxes are ticked. */
async function treeOf(belay: Belay, { file }: Work): Promise<string> {
  const snapshot = await belay.tree.snapshot();
  delete snapshot.files[slashedRoute(belay.root, file)];
  return fingerprint(snapshot);
}

/** Where Belay may not run the model's commands, the host's report of a shell call is the evidence. */
export async function witness(belay: Belay, session: Session, work: Work, call: ToolCall): Promise<void> {
  const check = call.command?.trim() ?? "";
  witnessed(session.root).delete(check);
  if (call.exitCode === 0 && new Plans(belay).steps(work).some(({ checks }) => checks.includes(check))) {
    witnessed(session.root).set(check, await treeOf(belay, work));
  }
}

/**
 * Runs the steps' checks, each command once, and makes their boxes agree: ticked if all passed, else open.
 * A check that is not approved is not run. Gives what went wrong, for the model.
 */
export async function verify(
  belay: Belay,
  session: Session,
  work: Work,
  steps: Step[],
  signal: AbortSignal,
): Promise<string[]> {
  const results = new Map<string, Evidence>();

  async function faultOf(command: string): Promise<string | undefined> {
    const known = results.get(command);
    if (known) return known.passed ? undefined : `\`${command}\` ${describeResult(known)}.`;
    const tree = await treeOf(belay, work);
    if (!work.approved.includes(command)) {
      if (witnessed(session.root).get(command) === tree) return undefined;
      const first = belay.host.can.act ? "Close" : `Run exactly \`${command}\` in your shell, then close`;
      return `Belay has not seen its check pass. ${first} the step with plan_step.`;
    }
    const check = { command, cwd: work.cwd, author: authorOf(work, command), tree, sandbox: belay.host.sandbox?.() };
    const result = await runOnRecord(belay, session, check, signal);
    results.set(command, result);
    return result.passed
      ? undefined
      : `\`${command}\` ${describeResult(result)}:\n${result.output}\nFix the cause without weakening the check.`;
  }

  const failures: string[] = [];
  for (const step of steps) {
    let fault: string | undefined;
    for (const check of step.checks) fault ??= await faultOf(check);
    const keys = step.checks.map((check) => passKey(step, check));
    new Plans(belay).update(work, (stored) => {
      stored.passed = [...stored.passed.filter((key) => !keys.includes(key)), ...(fault ? [] : keys)];
    });
    setMark(belay, work.file, step.id, fault ? "open" : "done");
    if (fault) failures.push(`Step ${step.id} is not done: ${fault}`);
  }
  return failures;
}
