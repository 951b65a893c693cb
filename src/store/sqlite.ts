import { createRequire } from 'node:module';
import { setTimeout as delay } from 'node:timers/promises';
import {
  CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  type Driver,
  type QueryResult,
  SqliteAdapter,
  SqliteIntrospector,
  SqliteQueryCompiler,
} from 'kysely';
import type Libsql from 'libsql';
import { codeOf, WarmboxError } from '../api/errors.js';

const MAX_STATEMENTS = 300;
const BUSY_WAIT_MS = 30_000;

// `require` skips the export scan that importing a CommonJS package costs.
const Database: typeof Libsql = createRequire(import.meta.url)('libsql');

/** SQLite's own busy timeout would stop the event loop, and with it the very transaction that it waits for. */
async function whenFree<T>(work: () => T, giveUp: () => void): Promise<T> {
  for (let deadline: number | undefined, attempt = 0; ; attempt++) {
    try {
      return work();
    } catch (error) {
      if (!codeOf(error)?.startsWith('SQLITE_BUSY')) throw error;
      deadline ??= Date.now() + BUSY_WAIT_MS;
      if (Date.now() > deadline) break;
      await delay(Math.min(attempt >> 2, 10));
    }
  }
  giveUp();
  throw new WarmboxError(
    'STORE_UNAVAILABLE',
    'Another process has kept the database locked for 30 s. Resume or end it.',
  );
}

/** One connection, used by one query or transaction at a time. */
class LibsqlDriver implements Driver, DatabaseConnection {
  private database: Libsql.Database | undefined;
  private readonly statements = new Map<string, { statement: Libsql.Statement; hasRows: boolean }>();
  private readonly waiting: (() => void)[] = [];
  private isTaken = false;

  constructor(
    private readonly file: string,
    private readonly readOnly: boolean,
  ) {}

  private open(): Libsql.Database {
    const database = new Database(this.file);
    try {
      database.exec(`pragma busy_timeout = 0; pragma synchronous = normal; pragma foreign_keys = on;
        pragma secure_delete = on; pragma journal_size_limit = 16777216`);
      if (database.prepare('pragma journal_mode').raw().all().flat()[0] !== 'wal') {
        database.exec('pragma auto_vacuum = incremental; pragma journal_mode = wal');
      }
      return database;
    } catch (error) {
      database.close();
      throw error;
    }
  }

  /** Also after a statement has been left busy: libsql cannot reset it, and it would keep later writes from committing. */
  private close(): void {
    this.statements.clear();
    this.database?.close();
    this.database = undefined;
  }

  private run<Row>({ sql, parameters }: CompiledQuery): QueryResult<Row> {
    this.database ??= this.open();
    let prepared = this.statements.get(sql);
    if (!prepared) {
      if (this.statements.size > MAX_STATEMENTS) this.statements.clear();
      const statement = this.database.prepare(sql);
      // `run` takes one step. A pragma may need many, and while it is unfinished no later write commits.
      prepared = { statement, hasRows: statement.columns().length > 0 || sql.startsWith('pragma') };
      this.statements.set(sql, prepared);
    }
    // Kysely knows the rows' type from the query; the library cannot.
    if (prepared.hasRows) return { rows: prepared.statement.all(parameters) as Row[] };
    return { rows: [], numAffectedRows: BigInt(prepared.statement.run(parameters).changes) };
  }

  executeQuery<Row>(query: CompiledQuery): Promise<QueryResult<Row>> {
    return whenFree(
      () => this.run<Row>(query),
      () => this.close(),
    );
  }

  async *streamQuery<Row>(query: CompiledQuery): AsyncIterableIterator<QueryResult<Row>> {
    yield await this.executeQuery<Row>(query);
  }

  async init(): Promise<void> {}

  async acquireConnection(): Promise<DatabaseConnection> {
    if (this.isTaken) await new Promise<void>((resolve) => this.waiting.push(resolve));
    this.isTaken = true;
    return this;
  }

  async releaseConnection(): Promise<void> {
    const next = this.waiting.shift();
    if (next) next();
    else this.isTaken = false;
  }

  async beginTransaction(): Promise<void> {
    // A deferred transaction that reads first cannot go on to write once another process has written.
    await this.executeQuery(CompiledQuery.raw(this.readOnly ? 'begin' : 'begin immediate'));
  }

  async commitTransaction(): Promise<void> {
    await this.executeQuery(CompiledQuery.raw('commit'));
  }

  async rollbackTransaction(): Promise<void> {
    // SQLite rolls back by itself when the disk is full, and a second rollback's error would hide that one.
    if (this.database?.inTransaction) await this.executeQuery(CompiledQuery.raw('rollback'));
  }

  async destroy(): Promise<void> {
    await this.acquireConnection();
    this.close();
    await this.releaseConnection();
  }
}

/** With `readOnly`, a transaction is a consistent view that holds up no writer. */
export function sqliteDialect(file: string, readOnly: boolean): Dialect {
  return {
    createDriver: () => new LibsqlDriver(file, readOnly),
    createAdapter: () => new SqliteAdapter(),
    createIntrospector: (db) => new SqliteIntrospector(db),
    createQueryCompiler: () => new SqliteQueryCompiler(),
  };
}
