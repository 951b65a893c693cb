import { createRequire } from 'node:module';
import { setTimeout as delay } from 'node:timers/promises';
import { type Dialect, SqliteDialect, type SqliteStatement } from 'kysely';
import type Libsql from 'libsql';
import { codeOf } from '../api/errors.js';

const MAX_STATEMENTS = 300;

// SQLite answers "busy" at once, whatever the busy timeout, when two processes turn a new file to WAL together.
async function switchToWal(database: Libsql.Database): Promise<void> {
  for (let attempt = 0; ; attempt++) {
    try {
      database.exec('pragma auto_vacuum = incremental; pragma journal_mode = wal');
      return;
    } catch (error) {
      if (!codeOf(error)?.startsWith('SQLITE_BUSY') || attempt === 200) throw error;
      await delay(10);
    }
  }
}

/** With `readOnly`, a transaction is a consistent view that holds up no writer. */
export async function sqliteDialect(file: string, readOnly: boolean): Promise<Dialect> {
  // `require` skips the export scan that importing a CommonJS package costs.
  const Database: typeof Libsql = createRequire(import.meta.url)('libsql');
  const database = new Database(file);
  database.exec(`pragma busy_timeout = 30000; pragma synchronous = normal; pragma foreign_keys = on;
    pragma secure_delete = on; pragma journal_size_limit = 16777216`);
  if (database.prepare('pragma journal_mode').raw().all().flat()[0] !== 'wal') await switchToWal(database);
  const statements = new Map<string, SqliteStatement>();

  function compile(text: string): SqliteStatement {
    // A deferred transaction that reads first fails, without waiting, if another process writes meanwhile.
    const statement = database.prepare(text === 'begin' && !readOnly ? 'begin immediate' : text);
    return {
      reader: statement.columns().length > 0,
      all: (parameters) => statement.all(parameters),
      iterate: (parameters) => statement.iterate(parameters),
      // SQLite rolls back by itself when the disk is full; a second rollback's error would hide that one.
      run: (parameters) =>
        text === 'rollback' && !database.inTransaction ? { changes: 0, lastInsertRowid: 0 } : statement.run(parameters),
    };
  }

  return new SqliteDialect({
    database: {
      close() {
        statements.clear();
        database.close();
      },
      prepare(text) {
        if (statements.size > MAX_STATEMENTS) statements.clear();
        const statement = statements.get(text) ?? compile(text);
        statements.set(text, statement);
        return statement;
      },
    },
  });
}
