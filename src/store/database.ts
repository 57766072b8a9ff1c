import { DatabaseSync } from '@photostructure/sqlite';

export type SqlValue = null | number | string | Uint8Array;

type Connection = InstanceType<typeof DatabaseSync>;
type Statement = ReturnType<Connection['prepare']>;

export type SqlFault = 'busy' | 'damaged' | 'full';

/** SQLite's own fixed messages. The driver leaves the result code out of errors from a query. */
const FAULTS: [SqlFault, RegExp][] = [
  ['busy', /database is locked/],
  ['damaged', /malformed|not a database|fts5: corrupt/],
  ['full', /disk is full/],
];

/** What an error from SQLite means for the file, or null for any other error. */
export function faultOf(error: unknown): SqlFault | null {
  if (!(error instanceof Error) || (error as NodeJS.ErrnoException).code !== 'ERR_SQLITE_ERROR') return null;
  const meaning = `${error.message} ${(error as { errstr?: string }).errstr}`;
  return FAULTS.find(([, pattern]) => pattern.test(meaning))?.[0] ?? null;
}

/** One SQLite connection. Each statement is prepared once, so values go in parameters and never in the text. */
export class Database {
  #connection: Connection;
  readonly #statements = new Map<string, Statement>();
  #answer: SqlValue = null;

  constructor(path: string, busyMilliseconds = 10_000) {
    this.#connection = new DatabaseSync(path, { timeout: busyMilliseconds });
    this.#listen();
  }

  /** Goes on with the other's connection, for all who hold this object. */
  takeOver(other: Database): void {
    this.close();
    this.#connection = other.#connection;
    this.#listen();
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

  /**
   * The first value of a pragma. The driver cannot finalize a statement, and a file stays open until its statements
   * are collected. This prepares none, so a file that was only looked at can be renamed or locked at once.
   */
  pragma<Value extends SqlValue = number>(name: string): Value {
    this.exec(`SELECT answer(${name}) FROM pragma_${name} LIMIT 1`);
    return this.#answer as Value;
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

  /** Leaves the pages that `work` frees as they are. Blanking them would write as much to the log as is deleted. */
  deletingInBulk<Result>(work: () => Result): Result {
    this.exec('PRAGMA secure_delete = FAST');
    try {
      return this.transaction(work);
    } finally {
      this.exec('PRAGMA secure_delete = ON');
    }
  }

  close(): void {
    this.#statements.clear();
    if (this.#connection.isOpen) this.#connection.close();
  }

  #listen(): void {
    this.#connection.function('answer', (value: SqlValue) => {
      this.#answer = value;
      return null;
    });
  }

  #prepare(sql: string): Statement {
    const statement = this.#statements.get(sql) ?? this.#connection.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}
