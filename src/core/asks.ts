import type { Belay } from "./belay.ts";
import type { Ask } from "./events.ts";
import type { Session } from "./session.ts";
import { clip } from "./util/text.ts";

/** The permission prompts and questions that the host is showing the user, by the host's id for them. */
export class Asks {
  private readonly shown = new Map<string, { session: Session; answered: AbortController }>();

  constructor(private readonly belay: Belay) {}

  async open(session: Session, id: string, ask: Ask): Promise<void> {
    const answered = new AbortController();
    this.shown.set(id, { session, answered });
    session.silence.excuse();
    this.belay.journal.add(session, "asking", { id, kind: ask.kind, text: clip(ask.text, 200) });
    // An abort takes a prompt away without a word.
    void this.belay.gate.settled(session).then(() => this.close(id));
    await this.belay.dispatcher.emit("asking", { session, ...ask, answered: answered.signal });
  }

  close(id: string): void {
    const ask = this.shown.get(id);
    if (!ask) return;
    this.shown.delete(id);
    ask.answered.abort();
    this.belay.journal.add(ask.session, "answered", { id });
  }
}
