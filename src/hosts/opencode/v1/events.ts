import type { Hooks } from "@opencode-ai/plugin";
import type { AssistantMessage, Event } from "@opencode-ai/sdk/v2";
import type { Belay } from "../../../core/belay.ts";
import type { ModelError, TurnEnd } from "../../../core/events.ts";
import { isOwnMessage } from "../../../core/gate/marking.ts";
import { perSession, type Session } from "../../../core/session.ts";
import { log } from "../../../core/system/log.ts";
import { describeQuestion, usageOf } from "../translate.ts";
import type { HostV1 } from "./host.ts";

/** The host reports nothing while a model writes a tool's arguments, which may be a whole file. */
const TOOL_INPUT_GRACE_MS = 600_000;

/** What the events have said about the step that a session is on. */
interface Step {
  message?: AssistantMessage;
  texts: Map<string, string>;
  error?: AssistantMessage["error"];
  /** The idle after this step has been reported. */
  ended?: boolean;
  /** The host is waiting to try this step again. */
  retried?: boolean;
}

export const errorText = (error: NonNullable<AssistantMessage["error"]>): string =>
  "message" in error.data ? String(error.data.message) : error.name;

function causeOf(error: NonNullable<AssistantMessage["error"]>): ModelError | undefined {
  const message = errorText(error);
  if (error.name === "APIError") return { message, status: error.data.statusCode, unavailable: error.data.isRetryable };
  if (error.name === "ProviderAuthError") return { message, unavailable: true };
  return error.name === "UnknownError" ? { message, unavailable: false } : undefined;
}

function turnEnd({ message, texts, error = message?.error, ended }: Step): TurnEnd {
  if (error)
    return error.name === "MessageAbortedError"
      ? { kind: "aborted" }
      : { kind: "failed", error: errorText(error), cause: causeOf(error) };
  // An abort leaves no error when it comes during a retry wait, or while Belay runs checks after the turn.
  if (ended || !message?.finish || message.finish === "tool-calls") return { kind: "aborted" };
  return { kind: "finished", reply: [...texts.values()].join("\n") };
}

export function eventHook(belay: Belay, host: HostV1): Hooks["event"] {
  const current = perSession((): { step: Step } => ({ step: { texts: new Map() } }));

  async function handle(event: Event, session: Session): Promise<void> {
    const state = current(session);
    const { step } = state;
    switch (event.type) {
      case "message.updated": {
        const { info } = event.properties;
        if (info.role === "user" && info.time.created >= (host.retrying.get(session) ?? Number.POSITIVE_INFINITY)) {
          host.retrying.delete(session);
          state.step = { texts: new Map() };
        }
        if (info.role !== "assistant") return;
        if (info.id === step.message?.id) step.message = info;
        else if (!info.time.completed) state.step = { message: info, texts: new Map() };
        return;
      }
      case "message.part.updated": {
        const { part } = event.properties;
        if (part.messageID === step.message?.id) {
          session.silence.heard(part.type === "tool" && part.state.status === "pending" ? TOOL_INPUT_GRACE_MS : 0);
        }
        if (part.type === "tool" && part.state.status === "error") return belay.calls.failed(session, part.callID);
        if (part.type === "step-finish") return belay.onUsage(session, usageOf(part));
        if (part.type === "compaction") host.stored.emit(`compaction ${session.id}`);
        if (part.type !== "text") return;
        if (part.messageID === step.message?.id) step.texts.set(part.id, part.text);
        else if (isOwnMessage(part.text)) host.stored.emit(session.id);
        return;
      }
      case "session.updated":
        if (event.properties.info.revert) await belay.dispatcher.emit("rewound", { session });
        return;
      case "message.part.delta":
        return session.silence.heard();
      case "permission.asked": {
        const { id, permission, patterns } = event.properties;
        return belay.asks.open(session, id, { kind: "permission", text: `${permission} ${patterns.join(", ")}` });
      }
      case "question.asked": {
        const { id, questions } = event.properties;
        return belay.asks.open(session, id, {
          kind: "question",
          text: questions.map(({ question, options }) => describeQuestion(question, options)).join(" "),
          answer: (text) => host.call("POST", `/question/${id}/reply`, { answers: questions.map(() => [text]) }),
        });
      }
      case "session.status": {
        const { status } = event.properties;
        // The host's own retry passes no hook that would start the clock again.
        if (status.type === "busy" && step.retried) {
          step.retried = false;
          session.silence.requested();
        }
        if (status.type !== "retry" || host.retrying.has(session)) return;
        step.retried = true;
        session.silence.excuse();
        return void (await belay.gate.recover(session, { message: status.message, unavailable: true }));
      }
      case "session.error":
        if (host.retrying.has(session)) return;
        step.error = event.properties.error;
        // A prompt that fails before its first step is followed by no idle.
        if (step.ended || !step.message) await belay.gate.turnEnded(session, turnEnd(step));
        return;
      case "session.idle": {
        if (host.retrying.has(session)) return;
        const end: TurnEnd = host.skipped.delete(session) ? { kind: "finished", reply: "" } : turnEnd(step);
        state.step = { texts: new Map(), ended: true };
        return belay.gate.turnEnded(session, end);
      }
      case "permission.replied":
        if (event.properties.reply === "reject") belay.gate.refused(session);
        return belay.asks.close(event.properties.requestID);
      case "question.replied":
        return belay.asks.close(event.properties.requestID);
      case "question.rejected":
        belay.asks.close(event.properties.requestID);
        return belay.gate.refused(session);
      case "session.deleted":
        return belay.onDeleted(session);
    }
  }

  return async (input) => {
    const event = input.event as Event;
    const session = belay.sessions.get((event.properties as { sessionID?: string }).sessionID ?? "");
    if (session) await handle(event, session).catch((error) => log(`Cannot handle ${event.type}`, error));
  };
}
