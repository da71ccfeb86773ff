import * as z from "zod";
import { section } from "../../core/config/schema.ts";
import type { Project } from "../../core/project.ts";
import type { Records } from "../../core/store/store.ts";

export const DEFAULT_MAX_COST = 200;

export const budgetSettings = {
  budget: section({
    max_tokens: z
      .int()
      .min(1)
      .default(500_000_000)
      .describe("How many tokens, cached ones included, all agents may use for one prompt."),
    max_cost: z
      .number()
      .positive()
      .default(DEFAULT_MAX_COST)
      .describe("What one prompt may cost, in dollars at the host's prices."),
    max_minutes: z.number().positive().max(30_000).default(720).describe("How long one prompt may be worked on."),
    max_children: z.int().min(0).default(250).describe("How many tasks may be started or continued for one prompt."),
  }),
  background_task: section({
    maxDepth: z.int().min(0).default(3).describe("How many levels of children there may be beneath the main agent."),
  }),
};

export const LIMIT_KEYS = Object.entries(budgetSettings).flatMap(([name, keys]) =>
  Object.keys(keys.unwrap().shape).map((key) => `${name}.${key}`),
);

/** What a whole tree of agents may use for one prompt of the user's. */
export interface Limits {
  maxTokens: number;
  maxCost: number;
  /** In milliseconds. */
  maxTime: number;
  maxDepth: number;
  maxChildren: number;
}

const overrides = (project: Project): Records<Partial<Limits>> => project.store.records("budget", { passing: true });

/** Sets limits that outrank the config for as long as this process runs the session. */
export function limitRun(project: Project, sessionId: string, limits: Partial<Limits>): void {
  const { maxTokens, maxCost, maxTime, maxDepth, maxChildren } = limits;
  overrides(project).put(sessionId, project.root, { maxTokens, maxCost, maxTime, maxDepth, maxChildren });
}

export function limitsOf(project: Project, sessionId: string): Limits {
  const { budget, background_task } = project.config.read(budgetSettings);
  return {
    maxTokens: budget.max_tokens,
    maxCost: budget.max_cost,
    maxTime: budget.max_minutes * 60_000,
    maxDepth: background_task.maxDepth,
    maxChildren: budget.max_children,
    ...(project.runOwner(sessionId) && overrides(project).get(sessionId)),
  };
}
