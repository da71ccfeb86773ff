import { once } from "node:events";
import type { Belay } from "../../core/belay.ts";
import type { ModelError, TurnEnd } from "../../core/events.ts";
import { textOf } from "../shared/content.ts";
import type { Message } from "./api.ts";
import type { Seat } from "./seat.ts";

/** Pi keeps only the text of an error, which starts with the status if there was one. */
function errorOf({ errorMessage: text = "The request failed." }: Message): ModelError {
  const [, status, message = text] = /^([45]\d\d):? (.*)$/s.exec(text) ?? [];
  const unavailable = !status && /connection|timed out|overloaded|rate.?limit|fetch failed|terminated/i.test(text);
  return { message, status: status ? Number(status) : undefined, unavailable };
}

function endWith(reply: Message): TurnEnd {
  if (reply.stopReason !== "error") return { kind: "finished", reply: textOf(reply.content) };
  const cause = errorOf(reply);
  return { kind: "failed", error: cause.message, cause };
}

/** Follows each turn from its replies to its end. */
export function hookTurns(belay: Belay, seat: Seat): void {
  const { session, pi, context } = seat;
  const { gate } = belay;
  /** The last reply, until the gate has been told that the turn ended with it. */
  let untold: Message | undefined;

  /** Keeps Pi's run open until there is more to say or the session rests, so that Escape and `pi -p` cover the wait. */
  const hold = (end?: TurnEnd): Promise<void> =>
    seat.unlessAborted((signal) => {
      const next = Promise.race([once(seat.events, "message", { signal }), gate.settled(session)]);
      const told = Promise.resolve(end && gate.turnEnded(session, end));
      return Promise.race([next, told.then((): unknown => gate.isActive(session) && next)]);
    });

  pi.on("message_update", () => session.silence.heard());

  pi.on("message_end", async ({ message }) => {
    if (message.role !== "assistant") return;
    untold = message;
    session.silence.excuse();
    if (!message.usage || message.stopReason === "error" || message.stopReason === "aborted") return;
    seat.calling = Array.isArray(message.content) && message.content.some(({ type }) => type === "toolCall");
    const { input, output, cacheRead, cacheWrite, cost } = message.usage;
    await belay.onUsage(session, { input, output, reasoning: 0, cacheRead, cacheWrite, cost: cost.total });
  });

  pi.on("turn_end", async ({ message, context: { pendingMessages } }) => {
    const goesOn = seat.calling || pendingMessages.length;
    seat.calling = false;
    if (context.signal?.aborted) return;
    if (message.stopReason === "error") return seat.unlessAborted(() => gate.recover(session, errorOf(message)));
    if (goesOn) return;
    untold = undefined;
    await hold(endWith(message));
  });

  pi.on("agent_settled", async ({ aborted }) => {
    const last = untold;
    untold = undefined;
    seat.calling = false;
    const end: TurnEnd | undefined = aborted ? { kind: "aborted" } : last && endWith(last);
    // An aborted turn may be taken up on another model, once the abort has returned.
    const held = end && hold(end);
    seat.events.emit("rested");
    await held;
  });
}
