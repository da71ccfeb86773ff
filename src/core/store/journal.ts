import type { Ask, Outcome, Usage } from "../events.ts";
import { log } from "../system/log.ts";
import type { Store } from "./store.ts";

/** What the journal holds, by entry type. A feature adds its own types by declaration merging. */
export interface JournalTypes {
  prompt: { agent?: string; model?: string };
  tool: { name: string; summary: string };
  usage: Usage & { agent?: string; model?: string };
  /** Text that Belay added to a prompt, a tool result or a summary. */
  context: { source: string; characters: number };
  continued: { reasons: string[]; characters: number };
  asking: Pick<Ask, "kind" | "text"> & { id: string };
  answered: { id: string };
  notice: { text: string };
  /** A slash command that started no turn. */
  command: { name: string; notice: string; failed?: boolean };
  settled: Outcome;
}

export type JournalEntry = {
  [Type in keyof JournalTypes]: { seq: number; at: number; session: string; type: Type; data: JournalTypes[Type] };
}[keyof JournalTypes];

/** A session's place in a tree of agents. */
interface Place {
  id: string;
  root: { id: string };
}

/** What happened in each tree of agents, and why. Other processes follow it as it grows. */
export class Journal {
  constructor(private readonly store: Store) {}

  /** Never throws: a turn goes on without its record. */
  add<Type extends keyof JournalTypes>(session: Place, type: Type, data: JournalTypes[Type]): void {
    try {
      const insert = "INSERT INTO journal (at, root, session, type, data) VALUES (?, ?, ?, ?, ?)";
      this.store.execute(insert, Date.now(), session.root.id, session.id, type, JSON.stringify(data));
      this.store.ring("journal");
    } catch (error) {
      log(`Cannot record a ${type} entry`, error);
    }
  }

  read(root: string, afterSeq = 0): JournalEntry[] {
    const select = "SELECT seq, at, session, type, data FROM journal WHERE root = ? AND seq > ? ORDER BY seq";
    return this.store
      .query<{ data: string }>(select, root, afterSeq)
      .map((row) => ({ ...row, data: JSON.parse(row.data) }) as JournalEntry);
  }

  /** Calls `listener` with each new entry of a tree, until the returned function is called. */
  follow(root: string, listener: (entry: JournalEntry) => void): () => void {
    let seen = this.store.query<{ seq: number | null }>("SELECT max(seq) AS seq FROM journal")[0]?.seq ?? 0;
    return this.store.listen("journal", () => {
      for (const entry of this.read(root, seen)) {
        seen = entry.seq;
        listener(entry);
      }
    });
  }
}
