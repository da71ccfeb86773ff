import * as z from "zod";
import { type Settings, section } from "../../core/config/schema.ts";

const limits = (description: string): z.ZodDefault<z.ZodRecord<z.ZodString, z.ZodInt>> =>
  z.record(z.string(), z.int().min(0)).default({}).describe(description);

export const taskSettings = {
  background_task: section({
    defaultConcurrency: z
      .int()
      .min(0)
      .default(5)
      .describe("How many children may work on one model at once; 0 is no limit."),
    providerConcurrency: limits("How many children may work on all of a provider's models at once, by provider."),
    modelConcurrency: limits("How many children may work on a model at once, by provider/id."),
    staleTimeoutMs: z
      .int()
      .min(0)
      .max(2 ** 31 - 1)
      .default(900_000)
      .describe("How long a child's model may send nothing before the child is stopped; 0 is no limit."),
    maxToolCalls: z.int().min(1).default(500).describe("How many tool calls a child may make for one prompt."),
    circuitBreaker: section({
      enabled: z.boolean().default(true).describe("Stop a child that repeats itself."),
      maxToolCalls: z.int().min(1).optional().describe("Replaces background_task.maxToolCalls."),
      consecutiveThreshold: z
        .int()
        .min(2)
        .default(20)
        .describe("How many calls in a row may repeat a recent call and its result."),
    }),
  }),
};

export type TaskSettings = Settings<typeof taskSettings>["background_task"];
