import type { Catalog, HostAgent } from "../../../core/host.ts";
import type { ModelRef } from "../../../core/session.ts";
import { allowsEdits } from "../../shared/agents.ts";
import { reachOf } from "../../shared/reach.ts";
import { inOwnTerms } from "../child-rules.ts";
import type { Context } from "./host.ts";

export type ModelInfo = Awaited<ReturnType<Context["model"]["list"]>>["data"][number];
export type AgentInfo = Awaited<ReturnType<Context["agent"]["list"]>>["data"][number];

export const modelRef = (model: { providerID: string; id: string; variant?: string }): ModelRef => ({
  provider: model.providerID,
  id: model.id,
  variant: model.variant === "default" ? undefined : model.variant,
});

export const hostModel = (model: ModelRef): { providerID: string; id: string; variant?: string } => ({
  providerID: model.provider,
  id: model.id,
  variant: model.variant,
});

export const catalogV2 = (
  models: ModelInfo[],
  standard: ModelInfo | null | undefined,
  configured: boolean,
): Catalog => ({
  models: models.map(({ providerID, id, variants, capabilities, limit, settings }) => ({
    provider: providerID,
    id,
    variants: variants.map((variant) => variant.id),
    temperature: capabilities.temperature !== false,
    maxOutput: limit.output,
    ...reachOf(id, settings?.baseURL, settings?.apiKey),
  })),
  default: standard ? modelRef(standard) : undefined,
  configured,
});

export function hostAgentV2({ id, description, mode, hidden, permissions, model }: AgentInfo): HostAgent {
  const canEdit = allowsEdits(inOwnTerms(permissions));
  return { name: id, description, mode, hidden, canEdit, model: model && modelRef(model) };
}
