import type { Belay } from "../../core/belay.ts";
import type { ModelError } from "../../core/events.ts";
import type { Hook } from "../../core/feature.ts";
import { type ModelRef, modelName, perSession, type Session } from "../../core/session.ts";
import { stallWatch } from "../../core/stall-watch.ts";
import { clip } from "../../core/util/text.ts";
import { type Need, sameModel } from "../models/index.ts";
import { chainsOf } from "./chains.ts";

const SWITCHING_STATUSES = [401, 402, 403, 404, 408, 429];

/** A model that has failed since the session last got an answer. */
interface Attempt {
  model: ModelRef;
  message: string;
  /** The host would have tried it again by itself. */
  retryable: boolean;
}

interface State {
  attempts: Map<string, Attempt>;
  /** The session has gone back to a model to let the host's retries run. */
  wentBack: boolean;
  /** The first choice that failed, and the model that took over. */
  detour?: { from: ModelRef; to: ModelRef };
}

const describe = ({ message, status }: ModelError): string => clip(status ? `${status} ${message}` : message, 300);

/** Moves a turn to the next model when one fails, and keeps new prompts away from a model that is cooling down. */
export function switching(belay: Belay): Hook {
  const chains = chainsOf(belay);
  const { policy } = chains;
  const state = perSession((): State => ({ attempts: new Map(), wentBack: false }));
  const needOf = (session: Session): Need => ({ session, agent: session.agent, category: session.category });

  function startAfresh({ session }: { session: Session }): void {
    state(session).attempts.clear();
    state(session).wentBack = false;
  }

  async function isModelsFault({ unavailable, status }: ModelError, model: ModelRef): Promise<boolean> {
    if (unavailable) return true;
    if (status) return status >= 500 || [...SWITCHING_STATUSES, ...policy.retry_on_errors].includes(status);
    const catalog = await belay.host.models?.();
    return catalog !== undefined && !catalog.models.some((offered) => sameModel(offered, model));
  }

  function moveTo(session: Session, from: ModelRef, to: ModelRef, why: string, isNews = true): { model: ModelRef } {
    const earlier = state(session).detour;
    state(session).detour = { from: earlier && sameModel(earlier.to, from) ? earlier.from : from, to };
    belay.journal.add(session, "fallback", { from: modelName(from), to: modelName(to), why });
    if (policy.notify_on_fallback && isNews) {
      belay.notify(session, `${modelName(from)} failed (${why}). ${session.agent} goes on with ${modelName(to)}.`);
    }
    return { model: to };
  }

  /** One error for the whole chain, unless it has a single model. */
  function exhaustion(session: Session, chain: ModelRef[]): string | undefined {
    const { attempts } = state(session);
    const passedOver = chain.filter((model) => !attempts.has(modelName(model)) && chains.coolingFrom(model));
    const lines = [
      ...passedOver.map((model) => `${modelName(model)}: ${chains.coolingFrom(model)}`),
      ...[...attempts].map(([name, { message }]) => `${name}: ${message}`),
    ];
    return lines.length > 1 ? `No model could answer.\n${lines.join("\n")}` : undefined;
  }

  return {
    name: "runtime-fallback",
    ...stallWatch(policy.timeout_seconds * 1000, (session, error) => belay.gate.recover(session, error)),
    prompt: startAfresh,
    usage: startAfresh,

    async route({ session }) {
      const { model } = session;
      const { detour } = state(session);
      if (!model) return;
      if (!policy.restore_primary_after_cooldown && detour && sameModel(detour.from, model))
        return { model: detour.to };
      const why = chains.coolingFrom(model);
      const ready = why && (await chains.ready(needOf(session)));
      return ready && !sameModel(ready, model) ? moveTo(session, model, ready, why) : undefined;
    },

    async modelError({ session, error, final }) {
      const { model } = session;
      const { attempts, wentBack } = state(session);
      if (!model) return;
      const message = describe(error);
      const retryable = !final || (attempts.get(modelName(model))?.retryable ?? false);
      const atFault = await isModelsFault(error, model);
      if (!atFault && !attempts.size) return;
      attempts.set(modelName(model), { model, message, retryable });
      // Children that run into the same outage do not each say so.
      const isNews = !session.parent || !chains.coolingFrom(model);
      if (atFault) chains.failed(model, message);

      const chain = (await chains.choices(needOf(session))).map((choice) => choice.model);
      const untried = chain.filter((other) => !attempts.has(modelName(other)));
      const mayGoOn = attempts.size <= policy.max_fallback_attempts;
      const next = mayGoOn && untried.find((other) => !chains.coolingFrom(other));
      if (next) return moveTo(session, model, next, message, isNews);
      if (!final) return;

      // A stand-in that is refused outright must not cost the first model the retries that it would have had.
      const cutShort = [...attempts.values()].find((attempt) => attempt.retryable)?.model;
      const lastResort = !retryable && !wentBack && (cutShort ?? (mayGoOn && untried[0]));
      if (!lastResort) return { error: exhaustion(session, chain) };
      state(session).wentBack = true;
      return moveTo(session, model, lastResort, message, isNews);
    },
  };
}

declare module "../../core/store/journal.ts" {
  interface JournalTypes {
    fallback: { from: string; to: string; why: string };
  }
}
