import { DatabaseSync } from '@photostructure/sqlite';

export type SqlValue = null | number | string | Uint8Array;

type Connection = InstanceType<typeof DatabaseSync>;
type Statement = ReturnType<Connection['prepare']>;

const FAULTS: Record<number, SqlFault> = { 5: 'busy', 11: 'damaged', 13: 'full', 26: 'damaged' };

export type SqlFault = 'busy' | 'damaged' | 'full';

/** What an error from SQLite means for the file, or null for any other error. */
export function faultOf(error: unknown): SqlFault | null {
  const code = (error as { errcode?: unknown } | null)?.errcode;
  // The low byte of an extended result code is the primary code.
  return typeof code === 'number' ? (FAULTS[code & 0xff] ?? null) : null;
}

/** One SQLite connection. Each statement is prepared once, so values go in parameters and never in the text. */
export class Database {
  readonly #connection: Connection;
  readonly #statements = new Map<string, Statement>();

  constructor(path: string, busyMilliseconds = 10_000) {
    this.#connection = new DatabaseSync(path, { timeout: busyMilliseconds });
  }

  exec(script: string): void {
    this.#connection.exec(script);
  }

  run(sql: string, ...values: SqlValue[]): { changes: number; id: number } {
    const { changes, lastInsertRowid } = this.#prepare(sql).run(...values);
    return { changes: Number(changes), id: Number(lastInsertRowid) };
  }

  all<Row>(sql: string, ...values: SqlValue[]): Row[] {
    return this.#prepare(sql).all(...values) as Row[];
  }

  /** For a query that gives at most one row. */
  get<Row>(sql: string, ...values: SqlValue[]): Row | undefined {
    return this.all<Row>(sql, ...values)[0];
  }

  /** The first column of every row. */
  column<Value extends SqlValue>(sql: string, ...values: SqlValue[]): Value[] {
    return this.all<Record<string, Value>>(sql, ...values).map((row) => Object.values(row)[0] as Value);
  }

  pragma(name: string): number {
    return this.column<number>(`PRAGMA ${name}`)[0] ?? 0;
  }

  /** All or nothing. One inside another can fail without undoing the outer one. */
  transaction<Result>(work: () => Result): Result {
    const nested = this.#connection.isTransaction;
    this.exec(nested ? 'SAVEPOINT inner' : 'BEGIN IMMEDIATE');
    try {
      const result = work();
      this.exec(nested ? 'RELEASE inner' : 'COMMIT');
      return result;
    } catch (error) {
      // After some errors, a full disk among them, SQLite has already rolled back.
      if (this.#connection.isTransaction) this.exec(nested ? 'ROLLBACK TO inner; RELEASE inner' : 'ROLLBACK');
      throw error;
    }
  }

  close(): void {
    this.#statements.clear();
    if (this.#connection.isOpen) this.#connection.close();
  }

  #prepare(sql: string): Statement {
    const statement = this.#statements.get(sql) ?? this.#connection.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}
