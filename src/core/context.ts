import { markOwn } from "./gate/marking.ts";
import type { Session } from "./session.ts";
import type { Journal } from "./store/journal.ts";

export interface Sourced {
  source: string;
  context?: string;
}

/** Joins the `mail` and what hooks have for the model into one marked text, and books each hook's share. */
export function contextOf(
  journal: Journal,
  session: Session,
  decisions: Sourced[],
  mail: string[] = [],
): string | undefined {
  const texts = [...mail];
  for (const { source, context } of decisions) {
    if (!context) continue;
    journal.add(session, "context", { source, characters: context.length });
    texts.push(context);
  }
  return texts.length ? markOwn(texts.join("\n\n")) : undefined;
}
