import * as z from "zod";
import { nameList } from "../../core/config/schema.ts";

const name = z.string().trim().min(1);
const options = z.record(z.string(), z.unknown());

const tuning = z.strictObject({
  reasoning: name.optional().describe("off, minimal, low, medium, high, xhigh, max, or a variant of the model."),
  reasoningEffort: name.optional().describe("Used when `reasoning` is not set."),
  variant: name.optional().describe("Used when `reasoning` and `reasoningEffort` are not set."),
  temperature: z.number().min(0).max(2).optional().describe("The sampling temperature."),
  top_p: z.number().min(0).max(1).optional().describe("Nucleus sampling."),
  max_tokens: z.int().positive().optional().describe("The most tokens in one reply."),
  maxTokens: z.int().positive().optional().describe("The same as `max_tokens`."),
  thinking: z
    .strictObject({ type: z.enum(["enabled", "disabled", "adaptive"]), budgetTokens: z.int().positive().optional() })
    .optional()
    .describe("Extended thinking, for Claude models."),
  textVerbosity: z.enum(["low", "medium", "high"]).optional().describe("The length of replies, for GPT models."),
  provider_options: options.optional().describe("Passed to the provider as they are."),
  providerOptions: options.optional().describe("The same as `provider_options`."),
});

const entry = z.union([name, tuning.extend({ model: name })]);

/** The keys that choose and tune a model, for an agent or a category. */
const modelFields = tuning.extend({
  model: name.optional().describe("provider/id or an alias, with an optional level as in provider/id:high."),
  models: z.array(entry).optional().describe("The model, then its fallbacks."),
  fallback_models: z
    .union([name, z.array(entry)])
    .optional()
    .describe("The models to try next, in order."),
});

export const agentModelFields = modelFields.extend({
  category: name.optional().describe("The category whose model and settings this agent takes."),
  ultrawork: tuning
    .extend({ model: name.optional() })
    .optional()
    .describe("The model or level for prompts that say ultrawork."),
});

export const toolSwitches = z
  .record(z.string(), z.boolean())
  .optional()
  .describe("Tools to take away (false) or to grant (true), by name or with `*`.");

export const workerHost = name
  .optional()
  .describe("Another installed host that does its tasks: opencode, codex, claude or pi. `model` is then that host's.");

const category = modelFields.extend({
  host: workerHost,
  description: name.optional().describe("When to use the category, in a few words for the model."),
  prompt_append: z.string().optional().describe("Text, or a file:// address, added to each task's brief."),
  tools: toolSwitches,
  disable: z.boolean().optional().describe("Leave the category out."),
});

const profile = z.strictObject({
  model: name.optional().describe("The model of every agent and category that the profile does not list."),
  providers: z.array(name).optional().describe("The only providers that the built-in chains may use."),
  agents: z
    .record(z.string(), z.union([name, agentModelFields]))
    .optional()
    .describe("A model, or model settings, for each agent."),
  categories: z
    .record(z.string(), z.union([name, modelFields]))
    .optional()
    .describe("A model, or model settings, for each category."),
});

export const modelSettings = {
  categories: z.record(z.string(), category).default({}).describe("Changes to the kinds of task, and new kinds."),
  models: z.record(z.string(), entry).default({}).describe("Aliases that stand for a model and its settings."),
  model_profiles: z.record(z.string(), profile).default({}).describe("Named sets of models, switched by /profile."),
  model_profile: name.optional().describe("The profile to use until another is chosen."),
  disabled_providers: nameList("Providers that the built-in chains never use."),
};

export type Tuning = z.output<typeof tuning>;
export type ModelFields = z.output<typeof agentModelFields>;
