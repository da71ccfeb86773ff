import type { Usage } from "../../core/events.ts";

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
