import { EventEmitter, once } from "node:events";
import type { Belay } from "../../../core/belay.ts";
import type { ModelError } from "../../../core/events.ts";
import { perSession } from "../../../core/session.ts";
import { log } from "../../../core/system/log.ts";
import { describeQuestion, usageOf } from "../translate.ts";
import type { Context, HostV2 } from "./host.ts";

const EVENT_LAG_LIMIT_MS = 2000;

const EVENTS = [
  "session.step.started",
  "session.text.delta",
  "session.reasoning.delta",
  "session.tool.input.delta",
  "session.compaction.delta",
  "session.text.ended",
  "session.step.ended",
  "session.execution.succeeded",
  "session.execution.failed",
  "session.execution.interrupted",
  "session.revert.staged",
  "session.deleted",
  "permission.asked",
  "permission.replied",
  "form.created",
  "form.replied",
  "form.cancelled",
] as const;

const UNAVAILABLE = /^provider\.(?:auth|quota|transport|internal|timeout|no-route|.*-limit)$/;

type HostError = { type: string; message: string; status?: number };

const causeOf = ({ type, message, status }: HostError): ModelError | undefined =>
  type.startsWith("provider.") ? { message, status, unavailable: UNAVAILABLE.test(type) } : undefined;

/** Follows each turn from its requests to its end. */
export async function hookTurns(belay: Belay, host: HostV2, context: Context, unloaded: AbortSignal): Promise<void> {
  const step = perSession(() => ({ texts: [] as string[], last: false }));
  const lastStepEnded = new EventEmitter();

  await context.session.hook("context", async ({ sessionID, agent, model }) => {
    const session = await host.meet(belay, sessionID);
    Object.assign(session, { agent, model: { provider: model.providerID, id: model.id, variant: model.variant } });
    step(session).last = false;
    host.executions.started(session);
    await belay.gate.working(session);
  });

  await context.session.hook("retry", async (event) => {
    const session = belay.sessions.get(event.sessionID);
    const error = causeOf(event.error);
    if (!session || !error) return;
    session.silence.excuse();
    const [decision] = await belay.dispatcher.emit("modelError", { session, error, final: !event.decision.retry });
    if (!decision?.model) return;
    session.model = decision.model;
    await host.useModel(session);
    event.decision = { retry: true, delay: 0 };
  });

  await context.session.hook("experimental.idle", async ({ sessionID, background }) => {
    const session = belay.sessions.get(sessionID);
    session?.silence.excuse();
    // The host's own background child wakes its parent when it ends.
    if (!session || background.some((job) => job.kind === "subagent" && job.sessionID === sessionID)) return;
    // Events lag behind hooks, and the reply and its cost come by event.
    const signal = AbortSignal.timeout(EVENT_LAG_LIMIT_MS);
    if (!step(session).last) await once(lastStepEnded, sessionID, { signal }).catch(() => log("No last step was seen"));
    await belay.gate.turnEnded(session, { kind: "finished", reply: step(session).texts.join("\n") });
  });

  async function listen(): Promise<void> {
    for await (const event of context.event.subscribe({ types: [...EVENTS], signal: unloaded })) {
      const session = belay.sessions.get((event.type === "form.created" ? event.data.form : event.data).sessionID);
      if (!session) continue;
      const report = (work: Promise<unknown>): void =>
        void work.catch((error) => log(`Cannot handle ${event.type}`, error));
      if (event.type.endsWith(".delta")) session.silence.heard();
      switch (event.type) {
        case "session.step.started":
          step(session).texts = [];
          break;
        case "session.text.ended":
          step(session).texts.push(event.data.text);
          break;
        case "session.step.ended":
          report(belay.onUsage(session, usageOf(event.data)));
          step(session).last = event.data.finish !== "tool-calls";
          if (step(session).last) lastStepEnded.emit(session.id);
          break;
        case "session.execution.failed": {
          const { error } = event.data;
          report(belay.gate.turnEnded(session, { kind: "failed", error: error.message, cause: causeOf(error) }));
          break;
        }
        case "session.execution.interrupted":
          report(belay.gate.turnEnded(session, { kind: "aborted" }));
          break;
        case "permission.asked": {
          const { id, action, resources } = event.data;
          report(belay.asks.open(session, id, { kind: "permission", text: `${action} ${resources.join(", ")}` }));
          break;
        }
        case "form.created": {
          // Questions come as the fields of a form.
          const { id, title, fields } = event.data.form;
          const questions = fields.map((field) =>
            describeQuestion(field.description ?? field.title ?? title, "options" in field ? field.options : []),
          );
          report(belay.asks.open(session, id, { kind: "question", text: questions.join(" ") }));
          break;
        }
        case "form.replied":
          belay.asks.close(event.data.id);
          break;
        case "permission.replied":
          belay.asks.close(event.data.requestID);
          if (event.data.reply === "reject") belay.gate.refused(session);
          break;
        case "form.cancelled":
          belay.asks.close(event.data.id);
          belay.gate.refused(session);
          break;
        case "session.revert.staged":
          report(belay.dispatcher.emit("rewound", { session }));
          break;
        case "session.deleted":
          report(belay.onDeleted(session));
          break;
      }
      if (event.type.startsWith("session.execution.")) report(host.executions.ended(session));
    }
  }
  listen().catch((error) => unloaded.aborted || log("Lost the host's events", error));
}
