import type { Usage } from "../../core/events.ts";
import type { StoredSession } from "../../core/host.ts";

// What both versions report in the same shape, in Belay's terms.

interface Step {
  cost: number;
  tokens: { input: number; output: number; reasoning: number; cache: { read: number; write: number } };
}

export const usageOf = ({ cost, tokens: { input, output, reasoning, cache } }: Step): Usage => ({
  input,
  output,
  reasoning,
  cacheRead: cache.read,
  cacheWrite: cache.write,
  cost,
});

export const describeQuestion = (question: string, options: readonly { label: string }[] = []): string =>
  options.length ? `${question} (${options.map(({ label }) => label).join(" / ")})` : question;

interface Listed {
  id: string;
  parentID?: string;
  title?: string;
  time: { created: number; updated: number };
}

export function storedSession({ id, parentID, title = "", time }: Listed, directory: string): StoredSession {
  return { id, parentId: parentID, title, directory, createdAt: time.created, updatedAt: time.updated };
}
