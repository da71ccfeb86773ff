import { existsSync, mkdirSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";
import type Sqlite from "libsql";
import schema from "./schema.sql";

/** Step N takes a database from schema version N to N + 1. Released steps never change. */
const MIGRATIONS = [schema];
const BUSY_LIMIT_MS = 10_000;

export type Value = string | number | null;

/** An SQLite file with Belay's schema. It opens at first use, and only a write creates it. */
export class Database {
  private connection?: Sqlite.Database;
  private readonly statements = new Map<string, Sqlite.Statement>();

  constructor(private readonly file: string) {}

  all<Row>(sql: string, values: Value[]): Row[] {
    if (!this.connection && !existsSync(this.file)) return [];
    return this.prepare(sql).all(values) as Row[];
  }

  run(sql: string, values: Value[] = []): void {
    this.prepare(sql).run(values);
  }

  /** SQLite has already rolled back after some errors, such as a full disk. */
  rollBack(): void {
    if (this.connection?.inTransaction) this.run("ROLLBACK");
  }

  close(): void {
    this.statements.clear();
    this.connection?.close();
    this.connection = undefined;
  }

  private prepare(sql: string): Sqlite.Statement {
    this.connection ??= this.open();
    const statement = this.statements.get(sql) ?? this.connection.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }

  private open(): Sqlite.Database {
    mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
    const Connection: typeof Sqlite = createRequire(import.meta.url)("libsql");
    const connection = new Connection(this.file);
    try {
      configure(connection);
      migrate(connection);
      return connection;
    } catch (error) {
      connection.close();
      throw error;
    }
  }
}

function configure(connection: Sqlite.Database): void {
  const deadline = Date.now() + BUSY_LIMIT_MS;
  for (;;) {
    try {
      connection.exec(`PRAGMA busy_timeout = ${BUSY_LIMIT_MS}; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL`);
      return;
    } catch (error) {
      // When two processes switch a new file to WAL at once, SQLite refuses one of them without waiting.
      if ((error as { code?: string }).code !== "SQLITE_BUSY" || Date.now() > deadline) throw error;
    }
  }
}

function migrate(connection: Sqlite.Database): void {
  const version = (): number =>
    (connection.prepare("PRAGMA user_version").get() as { user_version: number }).user_version;
  if (version() === MIGRATIONS.length) return;
  if (version() > MIGRATIONS.length) throw new Error("a newer Belay wrote it. Update this copy.");
  connection.exec("BEGIN IMMEDIATE");
  try {
    for (const step of MIGRATIONS.slice(version())) connection.exec(step);
    connection.exec(`PRAGMA user_version = ${MIGRATIONS.length}; COMMIT`);
  } finally {
    if (connection.inTransaction) connection.exec("ROLLBACK");
  }
}
