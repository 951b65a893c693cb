import { closeSync, existsSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { type CompiledQuery, Kysely, sql } from 'kysely';
import { messageOf, WarmboxError } from '../api/errors.js';
import { Blobs } from './blobs.js';
import { openDataFolder } from './data-folder.js';
import { type Meta, migrate } from './migrations.js';
import type { Database, Tables } from './schema.js';
import { sqliteDialect } from './sqlite.js';

/** SQLite's default. */
const CHECKPOINT_PAGES = 1000;

export class Store {
  readonly blobs: Blobs;
  private readonly listeners: (() => void)[] = [];
  private holdsCheckpoints = false;
  private mustForget = false;
  private readonly revisionQuery: CompiledQuery<{ value: number }>;

  constructor(
    readonly db: Database,
    readonly meta: Meta,
    /** Whether other machines may use it too. */
    readonly shared: boolean,
  ) {
    this.blobs = new Blobs(db);
    this.revisionQuery = db.selectFrom('counters').select('value').where('name', '=', 'revision').compile();
  }

  /** Grows with each change to an app or a skill, by any process. */
  async revision(): Promise<number | undefined> {
    return (await this.db.executeQuery(this.revisionQuery)).rows[0]?.value;
  }

  /** A transaction that runs alone among all processes' `exclusively` and `change` calls. Use only its `db` inside. */
  exclusively<T>(work: (db: Database) => Promise<T>, revisionStep = 0): Promise<T> {
    return this.db.transaction().execute(async (db) => {
      await addToCounter(db, 'revision', revisionStep);
      return work(db);
    });
  }

  /** The same, for a change to an app or a skill. */
  async change<T>(work: (db: Database) => Promise<T>): Promise<T> {
    const result = await this.exclusively(work, 1);
    for (const listener of this.listeners) listener();
    return result;
  }

  /** Hears of this process's changes only. */
  onChange(listener: () => void): void {
    this.listeners.push(listener);
  }

  /** Gives the space of deleted rows back to the disk. PostgreSQL does that by itself. */
  async shrink(): Promise<void> {
    if (!this.shared) await sql`pragma incremental_vacuum`.execute(this.db);
    await this.forgetDeleted();
  }

  /** Deleted rows stay readable in SQLite's journal until this. It does nothing while another process is reading. */
  async forgetDeleted(): Promise<void> {
    this.mustForget = this.holdsCheckpoints;
    if (!this.shared && !this.holdsCheckpoints) await sql`pragma wal_checkpoint(truncate)`.execute(this.db);
  }

  /** A checkpoint copies SQLite's journal into the database, which can take the last of a nearly full disk. */
  async holdCheckpoints(hold: boolean): Promise<void> {
    if (this.shared || hold === this.holdsCheckpoints) return;
    this.holdsCheckpoints = hold;
    await sql`pragma wal_autocheckpoint = ${sql.lit(hold ? 0 : CHECKPOINT_PAGES)}`.execute(this.db);
    // If there is no room even now, the next `gc` does it.
    if (this.mustForget) await this.forgetDeleted().catch(() => {});
  }

  close(): Promise<void> {
    return this.db.destroy();
  }
}

export async function addToCounter(db: Database, name: Tables['counters']['name'], step: number): Promise<void> {
  await db
    .updateTable('counters')
    .set((eb) => ({ value: eb('value', '+', step) }))
    .where('name', '=', name)
    .execute();
}

export type StoreLocation = ({ dataDir: string; databaseUrl?: string } | { file: string }) & { readOnly?: boolean };

async function connect(location: StoreLocation): Promise<{ db: Database; shared: boolean }> {
  if ('dataDir' in location) openDataFolder(location.dataDir);
  if ('dataDir' in location && location.databaseUrl) {
    const { postgresDialect } = await import('./postgres.js');
    return { db: new Kysely({ dialect: postgresDialect(location.databaseUrl) }), shared: true };
  }
  const file = 'file' in location ? location.file : join(location.dataDir, 'warmbox.db');
  // Made here to be private. Closing a file that SQLite has open in this process would drop its locks.
  if (!existsSync(file)) closeSync(openSync(file, 'a', 0o600));
  return { db: new Kysely({ dialect: sqliteDialect(file, location.readOnly ?? false) }), shared: false };
}

export async function openStore(location: StoreLocation): Promise<Store> {
  let db: Database | undefined;
  try {
    const connection = await connect(location);
    db = connection.db;
    return new Store(db, await migrate(db, connection.shared ? 'postgres' : 'sqlite'), connection.shared);
  } catch (error) {
    await db?.destroy();
    if (error instanceof WarmboxError) throw error;
    const message = `Cannot open the database: ${messageOf(error)}. Check the data folder or the database URL.`;
    throw new WarmboxError('STORE_UNAVAILABLE', message, { cause: error });
  }
}
