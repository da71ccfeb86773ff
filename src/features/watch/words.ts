import type { Tone } from "../../core/feature.ts";
import type { AgentSummary } from "./summary.ts";

const compactNumber = new Intl.NumberFormat("en-US", { notation: "compact", maximumSignificantDigits: 3 });

export const compact = (amount: number): string => compactNumber.format(amount);

export const whole = (amount: number): string => Math.round(amount).toLocaleString("en-US");

export const dollars = (cost: number): string => `$${cost.toFixed(cost > 0 && cost < 0.1 ? 4 : 2)}`;

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  if (ms < 9950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds}s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
  return `${Math.floor(seconds / 3600)}h ${Math.floor((seconds % 3600) / 60)}m`;
}

/** How each state is shown. The mark and the word say it without colour. */
export const STATES: Record<AgentSummary["state"], { mark: string; word: string; tone: Tone }> = {
  working: { mark: "●", word: "working", tone: "busy" },
  done: { mark: "✓", word: "done", tone: "good" },
  asked: { mark: "?", word: "waiting for you", tone: "busy" },
  unfinished: { mark: "✗", word: "unfinished", tone: "bad" },
  refused: { mark: "✗", word: "refused", tone: "bad" },
  failed: { mark: "✗", word: "failed", tone: "bad" },
  aborted: { mark: "■", word: "stopped", tone: "muted" },
  lost: { mark: "■", word: "cut off", tone: "bad" },
};
