import { dirname, join } from "node:path";
import type { Agent, Config, Provider } from "@opencode-ai/sdk/v2";
import type { Catalog, HostAgent } from "../../../core/host.ts";
import { type ModelRef, parseModel } from "../../../core/session.ts";
import { readText } from "../../../core/system/files.ts";
import { log } from "../../../core/system/log.ts";
import { stateFolder } from "../../../core/system/paths.ts";
import { allowsEdits } from "../../shared/agents.ts";
import { reachOf } from "../../shared/reach.ts";
import { inOwnTerms, type Rule } from "../child-rules.ts";

export interface Providers {
  providers: Provider[];
  default: Record<string, string>;
}

type ModelIds = { providerID: string; modelID: string };

export function modelRef({ providerID, modelID }: ModelIds, variant?: string): ModelRef {
  return { provider: providerID, id: modelID, variant };
}

export function catalogV1({ providers, default: defaults }: Providers, config: Config): Catalog {
  const models = providers.flatMap(({ id: provider, options, models }) =>
    Object.values(models).map(({ id, api, variants, capabilities, limit }) => ({
      provider,
      id,
      variants: Object.keys(variants ?? {}),
      temperature: capabilities.temperature,
      maxOutput: limit.output,
      ...reachOf(id, options.baseURL ?? api.url, options.apiKey),
    })),
  );
  // The host's own order: its config, the last pick in its UI, then its first provider's best model.
  const offered = (model: ModelRef): boolean =>
    models.some(({ provider, id }) => provider === model.provider && id === model.id);
  const configured = parseModel(config.model ?? "") ?? recentPicks().find(offered);
  const first = providers.find(({ id }) => !Object.keys(config.provider ?? {}).length || config.provider?.[id]);
  const standard = first && parseModel(`${first.id}/${defaults[first.id] ?? ""}`);
  return { models, default: configured ?? standard, configured: Boolean(configured) };
}

function recentPicks(): ModelRef[] {
  try {
    const { recent = [] } = JSON.parse(readText(join(dirname(stateFolder()), "opencode", "model.json")) ?? "{}");
    return recent.map((pick: ModelIds) => modelRef(pick));
  } catch (error) {
    log("Cannot read OpenCode's recent models", error);
    return [];
  }
}

export function hostAgentV1({ name, description, mode, hidden, permission, model, variant }: Agent): HostAgent {
  const canEdit = allowsEdits(inOwnTerms(permission.map(ruleOf)));
  return { name, description, mode, hidden, canEdit, model: model && modelRef(model, variant) };
}

export const ruleOf = ({ permission, pattern, action }: Agent["permission"][number]): Rule => ({
  action: permission,
  resource: pattern,
  effect: action,
});

export const modelFields = (model?: ModelRef): object =>
  model ? { model: { providerID: model.provider, modelID: model.id }, variant: model.variant } : {};
