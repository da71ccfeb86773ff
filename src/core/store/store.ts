import { existsSync, mkdirSync, watch, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type Database from "libsql";
import { log } from "../system/log.ts";
import { stateFolder } from "../system/paths.ts";
import { messageOf } from "../text.ts";
import schema from "./schema.sql";

/** Step N takes a database from schema version N to N + 1. Released steps never change. */
const MIGRATIONS = [schema];

type Value = string | number;

/** JSON documents of one kind. Lists are in order of creation. */
export interface Records<T> {
  get(id: string): T | undefined;
  put(id: string, scope: string, value: T): void;
  list(scope?: string): T[];
  delete(id: string): void;
}

/** The one SQLite database that all of a user's Belay processes share. It opens at first use. */
export class Store {
  readonly file: string;
  private connection?: Database.Database;
  private readonly statements = new Map<string, Database.Statement>();

  constructor(private readonly folder: string = stateFolder()) {
    this.file = join(folder, "belay.db");
  }

  records<T>(kind: string): Records<T> {
    const select = (where: string, ...values: Value[]): T[] =>
      this.query<{ data: string }>(`SELECT data FROM records WHERE kind = ? ${where} ORDER BY seq`, kind, ...values) //
        .map((row) => JSON.parse(row.data));
    return {
      get: (id) => select("AND id = ?", id)[0],
      list: (scope) => (scope === undefined ? select("") : select("AND scope = ?", scope)),
      put: (id, scope, value) =>
        this.execute(
          `INSERT INTO records (kind, id, scope, data) VALUES (?, ?, ?, ?)
           ON CONFLICT (kind, id) DO UPDATE SET scope = excluded.scope, data = excluded.data`,
          kind,
          id,
          scope,
          JSON.stringify(value),
        ),
      delete: (id) => this.execute("DELETE FROM records WHERE kind = ? AND id = ?", kind, id),
    };
  }

  query<Row>(sql: string, ...values: Value[]): Row[] {
    if (!this.connection && !existsSync(this.file)) return [];
    return this.prepare(sql).all(values) as Row[];
  }

  execute(sql: string, ...values: Value[]): void {
    this.prepare(sql).run(values);
  }

  /** Runs synchronous `work` whole or not at all, alone among all processes. */
  transaction<T>(work: () => T): T {
    const database = this.open();
    return database.inTransaction ? work() : database.transaction(work).immediate();
  }

  /** Tells every process that listens to `topic` to look at the store again. */
  ring(topic: string): void {
    // Deferred, so that an open transaction commits first.
    queueMicrotask(() => {
      try {
        writeFileSync(join(this.folder, `${topic}.bell`), ".");
      } catch (error) {
        log(`Cannot signal ${topic}`, error);
      }
    });
  }

  /** Calls `listener` after each `ring(topic)`, until the returned function is called. */
  listen(topic: string, listener: () => void): () => void {
    const bell = join(this.folder, `${topic}.bell`);
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeFileSync(bell, "", { flag: "a" });
    const watcher = watch(bell, { persistent: false }, listener).on("error", (error) => log(`Lost ${bell}`, error));
    return () => watcher.close();
  }

  close(): void {
    this.statements.clear();
    this.connection?.close();
    this.connection = undefined;
  }

  private prepare(sql: string): Database.Statement {
    const statement = this.statements.get(sql) ?? this.open().prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  private open(): Database.Database {
    if (this.connection) return this.connection;
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      const Connection: typeof Database = createRequire(import.meta.url)("libsql");
      const database = new Connection(this.file);
      database.exec("PRAGMA busy_timeout = 10000; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
      migrate(database);
      this.connection = database;
      return database;
    } catch (error) {
      throw new Error(`Cannot open Belay's store ${this.file}: ${messageOf(error)}`);
    }
  }
}

function migrate(database: Database.Database): void {
  const version = (): number =>
    (database.prepare("PRAGMA user_version").get() as { user_version: number }).user_version;
  if (version() === MIGRATIONS.length) return;
  if (version() > MIGRATIONS.length) throw new Error("a newer Belay wrote it. Update this copy.");
  const upgrade = database.transaction(() => {
    for (const step of MIGRATIONS.slice(version())) database.exec(step);
    database.exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
  });
  upgrade.immediate();
}
