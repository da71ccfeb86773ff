import type { Belay } from "../../core/belay.ts";
import type { ToolCall } from "../../core/events.ts";
import type { Hook } from "../../core/feature.ts";
import { perSession, type Session } from "../../core/session.ts";
import { stallWatch } from "../../core/stall-watch.ts";
import { count, digest } from "../../core/util/text.ts";
import type { TaskSettings } from "./settings.ts";
import type { Supervisor } from "./supervisor.ts";

/** A cycle of up to this many different calls is a loop. */
const LONGEST_CYCLE = 4;

/** Counts the calls in a row that were made lately and brought nothing new. */
class Repeats {
  streak = 0;
  /** The latest different calls, each with its last result. */
  private readonly recent = new Map<string, string | undefined>();

  called(call: ToolCall): void {
    const key = keyOf(call);
    this.streak = this.recent.has(key) ? this.streak + 1 : 1;
    if (!this.recent.has(key)) this.recent.set(key, undefined);
    if (this.recent.size > LONGEST_CYCLE) this.recent.delete(this.recent.keys().next().value ?? "");
  }

  answered(call: ToolCall, output: string): void {
    const key = keyOf(call);
    if (!this.recent.has(key)) return;
    if (this.recent.get(key) !== digest(output)) this.streak = 1;
    this.recent.set(key, digest(output));
  }
}

const keyOf = ({ name, args }: ToolCall): string => digest(JSON.stringify([name, args]));

/** Stops a child whose model has gone silent, that repeats itself, or that never finishes. */
export function runawayGuard(belay: Belay, supervisor: Supervisor, settings: TaskSettings): Hook {
  const { staleTimeoutMs, circuitBreaker } = settings;
  const maxCalls = circuitBreaker.maxToolCalls ?? settings.maxToolCalls;
  const state = perSession(() => ({ repeats: new Repeats(), requests: 0, lastTool: "" }));

  const stalls = stallWatch(staleTimeoutMs, async (session, error) => {
    if (!(await belay.gate.recover(session, error))) await belay.gate.interrupt(session, error.message, "failed");
  });

  function fault(session: Session, toolCalls: number): string | undefined {
    const { repeats, requests, lastTool } = state(session);
    if (circuitBreaker.enabled && repeats.streak >= circuitBreaker.consecutiveThreshold) {
      return `It was looping: ${count(repeats.streak, "call")} in a row brought nothing new, the last to ${lastTool}.`;
    }
    // A call that the host rejects outright passes no hook, but costs a request.
    if (Math.max(toolCalls, requests) < maxCalls) return undefined;
    return `It reached the limit of ${count(maxCalls, "tool call")} (background_task.maxToolCalls).`;
  }

  return {
    name: "unstable-agent-babysitter",
    prompt({ session }) {
      Object.assign(state(session), { repeats: new Repeats(), requests: 0 });
    },
    async beforeRequest(event) {
      const { session } = event;
      const task = supervisor.running(session);
      if (!task) return;
      const reason = fault(session, task.toolCalls);
      state(session).requests++;
      await (reason ? belay.gate.interrupt(session, reason, "failed") : stalls.beforeRequest(event));
    },
    beforeTool({ session, call }) {
      const task = supervisor.running(session);
      if (!task) return;
      task.toolCalls++;
      state(session).lastTool = call.name;
      state(session).repeats.called(call);
    },
    afterTool({ session, call, output }) {
      if (supervisor.running(session)) state(session).repeats.answered(call, output);
    },
    settled: stalls.settled,
  };
}
