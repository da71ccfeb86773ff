import * as z from "zod";
import { coreSettings, type Settings } from "../../core/config/schema.ts";
import type { Project } from "../../core/project.ts";

const details = z.strictObject({
  enabled: z.boolean().default(true).describe("Move to the next model when one fails."),
  retry_on_errors: z
    .array(z.int().min(400).max(599))
    .default([])
    .describe("HTTP statuses to switch on, besides 401 to 404, 408, 429 and 5xx."),
  max_fallback_attempts: z.int().min(0).default(3).describe("How many other models to try before one answers."),
  cooldown_seconds: z.number().min(0).default(60).describe("How long a model that failed is passed over."),
  timeout_seconds: z
    .number()
    .min(0)
    .max(86_400)
    .default(300)
    .describe("How long a model may send nothing before the next is tried; 0 is no limit."),
  notify_on_fallback: z.boolean().default(true).describe("Tell the user of each switch."),
  restore_primary_after_cooldown: z
    .boolean()
    .default(true)
    .describe("Go back to the first model at the first prompt after its cooldown."),
});

export const fallbackSettings = {
  runtime_fallback: z
    .union([z.boolean(), details])
    .default(true)
    .describe("Move to the next of fallback_models when a model fails: true, false or the details."),
  model_fallback: z
    .boolean()
    .optional()
    .describe("Fall back along the built-in chains too. It follows runtime_fallback unless set."),
};

export type Policy = Settings<typeof details.shape> & { builtIn: boolean };

export function policyOf(project: Project): Policy {
  const { runtime_fallback: given, model_fallback } = project.config.read(fallbackSettings);
  const { disabled_hooks, disabled_features } = project.config.read(coreSettings);
  const policy = typeof given === "boolean" ? details.parse({ enabled: given }) : given;
  const isOn = !disabled_features.includes("fallback") && !disabled_hooks.includes("runtime-fallback");
  const builtIn = (model_fallback ?? policy.enabled) && !disabled_hooks.includes("model-fallback");
  return { ...policy, enabled: isOn && policy.enabled, builtIn: isOn && builtIn };
}
