import type { OpenWork, Outcome } from "../events.ts";
import { clip } from "../util/text.ts";
import type { Ending } from "./lane.ts";

/** Why a session that will not be continued comes to rest. `limit` is the one that it ran into, if any. */
export function verdict(
  work: OpenWork[],
  { kind, reply }: Ending,
  asked: boolean,
  limit?: string,
): Pick<Outcome, "status" | "reason"> {
  const open = work.map((item) => item.open).join("; ");
  const said = reply.trim() ? ` The agent last said: ${clip(reply, 300)}` : "";
  if (kind === "refused") return { status: "refused", reason: `A request was refused${open && `: ${open}`}.` };
  if (!open) return { status: "done", reason: "Nothing is left open." };
  if (limit) return { status: "unfinished", reason: `${limit}: ${open}.${said}` };
  if (asked) return { status: "asked", reason: `The agent is waiting for an answer: ${open}.${said}` };
  return { status: "unfinished", reason: `Still open: ${open}.` };
}
