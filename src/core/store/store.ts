import { join } from "node:path";
import { stateFolder } from "../system/paths.ts";
import { messageOf } from "../util/text.ts";
import { Bells } from "./bells.ts";
import { Database, type Value } from "./database.ts";

/** How long history and passing records outlast their last change. */
export const RETENTION_MS = 90 * 24 * 60 * 60 * 1000;

const PUT = `INSERT INTO records (kind, id, scope, data, expires) VALUES (?, ?, ?, ?, ?)
  ON CONFLICT (kind, id) DO UPDATE SET scope = excluded.scope, data = excluded.data, expires = excluded.expires`;

/** JSON documents of one kind. Lists are in order of creation. */
export interface Records<T> {
  get(id: string): T | undefined;
  put(id: string, scope: string, value: T): void;
  list(scope?: string): T[];
  delete(id: string): void;
}

/** A write that is not on disk yet. One without `data` deletes. */
interface Change {
  kind: string;
  id: string;
  scope?: string;
  data?: string;
  expires?: number;
}

/** The one SQLite database that all of a user's Belay processes share. It opens at first use. */
export class Store {
  readonly file: string;
  private readonly database: Database;
  private readonly bells: Bells;
  private unsaved = new Map<string, Change>();
  private inTransaction = false;
  private failing = false;

  /**
   * A store throws when its file cannot be used, unless it has an `onFault` to tell. Then it goes on with what it can
   * read, and holds changed records in memory until a write succeeds.
   */
  constructor(
    folder: string = stateFolder(),
    private readonly onFault?: (fault: string) => void,
  ) {
    this.file = join(folder, "belay.db");
    this.database = new Database(this.file);
    this.bells = new Bells(folder);
  }

  /** `passing` records are deleted some months after their last change. */
  records<T>(kind: string, { passing = false } = {}): Records<T> {
    const select = (where: string, ...values: Value[]): Change[] =>
      this.query(`SELECT id, scope, data FROM records WHERE kind = ? ${where} ORDER BY seq`, kind, ...values);
    const keyOf = (id: string): string => `${kind} ${id}`;
    const change = (change: Change): void => this.transaction(() => void this.unsaved.set(keyOf(change.id), change));
    return {
      get: (id) => {
        const data = (this.unsaved.get(keyOf(id)) ?? select("AND id = ?", id)[0])?.data;
        return data === undefined ? undefined : JSON.parse(data);
      },
      list: (scope) => {
        const saved = scope === undefined ? select("") : select("AND scope = ?", scope);
        const unsaved = [...this.unsaved.values()].filter((each) => each.kind === kind);
        const latest = new Map([...saved, ...unsaved].map((each) => [each.id, each]));
        return [...latest.values()].flatMap((each) =>
          each.data !== undefined && (scope ?? each.scope) === each.scope ? [JSON.parse(each.data)] : [],
        );
      },
      put: (id, scope, value) =>
        change({
          kind,
          id,
          scope,
          data: JSON.stringify(value),
          ...(passing && { expires: Date.now() + RETENTION_MS }),
        }),
      delete: (id) => change({ kind, id }),
    };
  }

  query<Row>(sql: string, ...values: Value[]): Row[] {
    return this.attempt(() => this.database.all<Row>(sql, values)) ?? [];
  }

  /** Unlike a change to a record, a statement that fails is not tried again. */
  execute(sql: string, ...values: Value[]): void {
    this.attempt(() => this.database.run(sql, values));
    if (this.unsaved.size) this.transaction(() => {});
  }

  /** Runs synchronous `work` whole or not at all, alone among all processes. */
  transaction<T>(work: () => T): T {
    if (this.inTransaction) return work();
    const before = new Map(this.unsaved);
    const begun = this.attempt(() => this.database.run("BEGIN IMMEDIATE") ?? true);
    this.inTransaction = true;
    try {
      const result = work();
      if (begun) this.attempt(() => this.commit());
      return result;
    } catch (error) {
      this.unsaved = before;
      throw error;
    } finally {
      this.inTransaction = false;
      this.attempt(() => this.database.rollBack());
    }
  }

  /** Makes a write, so that a store which takes none fails now. */
  probe(): void {
    this.records<number>("upkeep").put("probed", "", Date.now());
  }

  /** Tells every process that listens to `topic` to look at the store again. */
  ring(topic: string): void {
    this.bells.ring(topic);
  }

  /** Calls `listener` after each `ring(topic)`, until the returned function is called. */
  listen(topic: string, listener: () => void): () => void {
    return this.bells.listen(topic, listener);
  }

  close(): void {
    if (this.unsaved.size) this.transaction(() => {});
    this.database.close();
  }

  private commit(): void {
    for (const { kind, id, scope = "", data, expires = null } of this.unsaved.values()) {
      if (data === undefined) this.database.run("DELETE FROM records WHERE kind = ? AND id = ?", [kind, id]);
      else this.database.run(PUT, [kind, id, scope, data, expires]);
    }
    this.database.run("COMMIT");
    if (this.unsaved.size) this.failing = false;
    this.unsaved.clear();
  }

  private attempt<T>(use: () => T): T | undefined {
    try {
      return use();
    } catch (error) {
      const fault = `Belay cannot use its store ${this.file}: ${messageOf(error)}`;
      const { onFault } = this;
      if (!onFault) throw new Error(fault);
      // Deferred, as whoever is told may use the store.
      if (!this.failing) queueMicrotask(() => onFault(fault));
      this.failing = true;
      return undefined;
    }
  }
}
