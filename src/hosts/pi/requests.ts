import { isObject } from "../../core/config/jsonc.ts";
import type { RequestSettings } from "../../core/events.ts";
import { modelName } from "../../core/session.ts";
import { suggest } from "../../core/util/text.ts";
import type { PiHost } from "./host.ts";
import type { Seat } from "./seat.ts";

const STATE_NOTE = "belay-state";
const TOKEN_LIMITS = ["max_tokens", "max_completion_tokens", "max_output_tokens", "maxOutputTokens", "maxTokens"];

/** Pi offers only the provider's own request. Google and Bedrock nest their settings, and spell them in camel case. */
function tune(payload: Record<string, unknown>, { temperature, topP, maxTokens }: RequestSettings): void {
  const nested = [payload.config, payload.inferenceConfig].find(isObject);
  const target = nested ?? payload;
  const limit = TOKEN_LIMITS.find((key) => key in target);
  const settings = { temperature, [nested ? "topP" : "top_p"]: topP, ...(limit && { [limit]: maxTokens }) };
  for (const [key, value] of Object.entries(settings)) if (value !== undefined) target[key] = value;
}

export function hookRequests(host: PiHost, seat: Seat): void {
  const { belay } = host;
  const { session, pi } = seat;

  async function admit(): Promise<void> {
    const agents = host.team.map(({ name }) => name);
    if (session.agent && !agents.includes(session.agent)) {
      const reason = `There is no agent "${session.agent}". ${suggest(session.agent, agents)}`;
      return belay.gate.interrupt(session, reason, "failed");
    }
    await belay.gate.working(session);
    if (!session.model || seat.model) return;
    const message = `Pi has no model ${modelName(session.model)}, or no login for it.`;
    if (!(await belay.gate.recover(session, { message, unavailable: true })))
      await belay.gate.interrupt(session, message, "failed");
  }

  // A message would miss the first request after the summary, so the state is kept beside it and joined to it here.
  pi.on("session_compact", async () => pi.appendEntry(STATE_NOTE, await belay.onCompaction(session)));

  pi.on("context", async ({ messages }) => {
    await seat.unlessAborted(admit);
    const summary = messages.find(({ role }) => role === "compactionSummary");
    const state = summary && seat.note(STATE_NOTE);
    if (!state) return;
    return {
      messages: messages.with(messages.indexOf(summary), { ...summary, summary: `${summary.summary}\n\n${state}` }),
    };
  });

  pi.on("before_provider_request", async ({ payload }) => {
    tune(payload, await belay.onTune(session));
    return payload;
  });
}
