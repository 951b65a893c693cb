import { type Dialect, PostgresDialect } from 'kysely';
import pg from 'pg';
import { messageOf, WarmboxError } from '../api/errors.js';

export function postgresDialect(url: string): Dialect {
  const types = new pg.TypeOverrides();
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const pool = new pg.Pool({
    connectionString: url,
    types,
    connectionTimeoutMillis: 10_000,
    // A replica that stalls inside a transaction must not keep its locks from the others.
    idle_in_transaction_session_timeout: 5000,
  });
  // The pool replaces a connection that breaks, and the query that used it reports the error.
  pool.on('error', () => {});
  pool.on('connect', (client) => client.on('error', () => {}));
  const connect = (): Promise<pg.PoolClient> =>
    pool.connect().catch((cause: unknown) => {
      const message = `Cannot reach PostgreSQL: ${messageOf(cause)}. Check that it is up, and the database URL.`;
      throw new WarmboxError('STORE_UNAVAILABLE', message, { cause });
    });
  return new PostgresDialect({ pool: { connect, end: () => pool.end() } });
}
