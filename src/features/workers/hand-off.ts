import { join } from "node:path";
import type { Belay } from "../../core/belay.ts";
import type { Outcome, Usage } from "../../core/events.ts";
import { HAND_OFF_VARIABLE } from "../../core/hand-off.ts";
import type { Session } from "../../core/session.ts";
import { packageRoot } from "../../core/system/paths.ts";
import { runProgram } from "../../core/system/processes.ts";
import { fill, messageOf } from "../../core/util/text.ts";
import { accountOf } from "../budgets/index.ts";
import brief from "./brief.md";
import { limitsFor } from "./limits.ts";
import { Meter } from "./meter.ts";
import { termsOf } from "./terms.ts";

export interface Worker {
  host: string;
  /** As that host names it. */
  model?: string;
}

interface Job extends Worker {
  prompt: string;
  cancelled: AbortSignal;
  onToolCalls(count: number): void;
}

/** The part of `belay run --json` that a parent needs. */
interface RunResult {
  success: boolean;
  reason: string;
  summary: string;
  tokens: Omit<Usage, "cost">;
  cost: number;
  refused: string[];
}

const EXIT_USAGE = 2;

const ended = (status: Outcome["status"], reason: string, reply = ""): Outcome => ({ status, reason, reply });

/** Has another host do a child's work, through `belay run`, which ends with this process at the latest. */
export async function handOff(belay: Belay, child: Session, job: Job): Promise<Outcome> {
  const { host, model, prompt, cancelled } = job;
  const refusal = (reason: string): Outcome => ended("failed", `Not handed to ${host}: ${reason}`);
  const limits = await limitsFor(belay, child).catch(messageOf);
  if (typeof limits === "string") return refusal(limits);

  const { sessionId } = termsOf(belay).get(child.id) ?? {};
  termsOf(belay).put(child.id, "", { rules: limits.rules, sessionId });
  const args = [join(packageRoot(), "dist", "cli.js"), "run", "--json", `--host=${host}`, ...limits.flags];
  if (model) args.push(`--model=${model}`);
  if (sessionId) args.push(`--session-id=${sessionId}`);

  const meter = new Meter(belay, child);
  const spent = new AbortController();
  async function follow(): Promise<void> {
    await meter.catchUp();
    job.onToolCalls(meter.toolCalls);
    // Other agents draw on the same budget meanwhile.
    const { exhausted } = accountOf(belay, child);
    if (exhausted) spent.abort(exhausted);
  }
  const unfollow = belay.store.listen("journal", () => void follow());

  try {
    // Not `process.execPath`, which may be the host's own binary.
    const { exitCode, stdout, stderr } = await runProgram("node", [...args, "-"], {
      cwd: belay.directory,
      env: { ...process.env, [HAND_OFF_VARIABLE]: child.id },
      // The first line also keeps the prompt from being taken for a command.
      input: `${fill(brief)}\n\n${prompt}`,
      timeoutMs: accountOf(belay, child).limits.maxTime,
      signal: AbortSignal.any([cancelled, spent.signal]),
    });
    await follow();
    if (exitCode === EXIT_USAGE) return refusal(stderr.trim());
    if (!stdout.startsWith("{")) return ended("failed", `${host} ended without a result. ${stderr.slice(-500)}`);
    const { success, reason, summary, tokens, cost, refused }: RunResult = JSON.parse(stdout);
    await meter.settle({ ...tokens, cost });
    if (refused.length)
      return ended("refused", `${host} would have asked the user about: ${refused.join("; ")}.`, summary);
    return ended(success ? "done" : "failed", reason, summary);
  } catch (error) {
    await follow();
    if (cancelled.aborted) return ended("aborted", cancelled.reason);
    if (spent.signal.aborted) return ended("unfinished", spent.signal.reason);
    throw error;
  } finally {
    unfollow();
  }
}
