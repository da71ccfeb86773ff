import { onTestFinished, vi } from "vitest";

/** Retries `check` until it stops throwing. Wait only for a state that lasts: one that passes may never be seen. */
export const soon = (check) => vi.waitFor(check, { timeout: 60_000, interval: 25 });

/**
 * Gives a function that moves this process's clock ahead. A test sets a limit that no loaded machine would reach, and
 * skips to it once the work stands where it should.
 */
export function skippableTime() {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"], shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  return (ms) => void vi.advanceTimersByTime(ms);
}
