import type { Handlers } from "./events.ts";
import { perSession, type Session } from "./session.ts";

/** Handlers that call `onStall` when a request has gone `limitMs` without a sign of life. */
export function stallWatch(
  limitMs: number,
  onStall: (session: Session) => void,
): Required<Pick<Handlers, "beforeRequest" | "settled">> {
  const watch = perSession((): { timer?: NodeJS.Timeout } => ({}));
  function arm(session: Session, delayMs: number): void {
    clearTimeout(watch(session).timer);
    const look = (): void =>
      session.silence.ms >= limitMs ? onStall(session) : arm(session, limitMs - session.silence.ms);
    if (limitMs > 0) watch(session).timer = setTimeout(look, delayMs).unref();
  }
  return {
    beforeRequest: ({ session }) => arm(session, limitMs),
    settled: ({ session }) => clearTimeout(watch(session).timer),
  };
}
