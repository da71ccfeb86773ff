import type { Session } from "../session.ts";
import type { Records, Store } from "../store/store.ts";
import { digest } from "../util/text.ts";

/** The same for two texts that differ only in white space. */
export const contentKey = (text: string): string => digest(text.trim().replace(/\s+/g, " ")).slice(0, 16);

/** Which texts of one kind are in each session's history. It is stored, so a restart of the host repeats nothing. */
export class Delivered {
  private readonly records: Records<string[]>;

  constructor(store: Store, kind: string) {
    this.records = store.records(`delivered-${kind}`, { passing: true });
  }

  isEmpty(session: Session): boolean {
    return !this.records.get(session.id);
  }

  /** Gives the items that the session does not have, and counts them as delivered from now on. */
  claim<Item extends { key: string }>(session: Session, items: Item[]): Item[] {
    if (!items.length) return [];
    const keys = new Set(this.records.get(session.id));
    const fresh = items.filter(({ key }) => !keys.has(key) && keys.add(key));
    if (fresh.length) this.records.put(session.id, session.root.id, [...keys]);
    return fresh;
  }

  forget(session: Session): void {
    this.records.delete(session.id);
  }
}
