import type { Handlers, ModelError } from "./events.ts";
import { perSession, type Session } from "./session.ts";
import { log } from "./system/log.ts";

/** Handlers that call `onStall` when a request has gone `limitMs` without a sign of life. A limit of 0 is none. */
export function stallWatch(
  limitMs: number,
  onStall: (session: Session, error: ModelError) => Promise<unknown>,
): Required<Pick<Handlers, "beforeRequest" | "settled">> {
  const watch = perSession((): { timer?: NodeJS.Timeout } => ({}));
  const error = { message: `The model stalled: it sent nothing for ${limitMs / 1000} s.`, unavailable: true };

  function arm(session: Session, delayMs: number): void {
    clearTimeout(watch(session).timer);
    if (limitMs > 0) watch(session).timer = setTimeout(() => look(session), delayMs).unref();
  }

  function look(session: Session): void {
    if (session.silence.ms < limitMs) arm(session, limitMs - session.silence.ms);
    else onStall(session, error).catch((cause) => log("Cannot handle a stall", cause));
  }

  return {
    beforeRequest: ({ session }) => arm(session, limitMs),
    settled: ({ session }) => clearTimeout(watch(session).timer),
  };
}
