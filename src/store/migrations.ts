import { type ColumnDataType, sql } from 'kysely';
import { codeOf, messageOf, WarmboxError } from '../api/errors.js';
import { newId } from './ids.js';
import type { Database } from './schema.js';

type Migration = (db: Database, bytesType: ColumnDataType) => Promise<void>;

async function runAll(db: Database, statements: string): Promise<void> {
  for (const statement of statements.split(';')) await sql.raw(statement).execute(db);
}

/** A released migration never changes: add another. Each is valid on SQLite and on PostgreSQL. */
const migrations: Migration[] = [
  async (db, bytesType) => {
    const time = 'double precision';
    await runAll(
      db,
      `create table meta (name text primary key, value text not null);
      create table counters (name text primary key, value double precision not null);
      create table blobs (id text primary key, writer text not null, "createdAt" ${time} not null);
      create table "blobChunks" (blob text not null references blobs on delete cascade, position integer not null,
        data ${bytesType} not null, primary key (blob, position));
      create table skills (name text primary key, "versionId" text not null, "updatedAt" ${time} not null);
      create table versions ("versionId" text primary key, name text not null, listed integer not null,
        note text not null, "createdAt" ${time} not null, blob text not null, "fileCount" integer not null,
        bytes bigint not null, "hasEntrypoint" integer not null, "setupTimeoutSeconds" integer, skills text not null,
        warnings text not null);
      create index versions_name on versions (name);
      create table apps (id text primary key, settings text not null, secrets text not null,
        "secretNames" text not null, "updatedAt" ${time} not null);
      create table bindings (app text not null references apps on delete cascade, skill text not null,
        "versionId" text, primary key (app, skill));
      create index bindings_skill on bindings (skill);
      create table keys (id text primary key, hash text not null unique, name text not null, app text,
        "createdAt" ${time} not null, "revokedAt" ${time});
      create table owners (id text primary key, process text not null, url text, "publicUrl" text,
        "expiresAt" ${time} not null);
      create table snapshots (id text primary key, app text not null, key text not null, status text not null,
        owner text, steps text not null, reason text not null, "createdAt" ${time} not null);
      create index snapshots_key on snapshots (key);
      create table sandboxes (id text primary key, owner text, snapshot text references snapshots, image text,
        mark ${time}, "spareFor" text, steps text, "createdAt" ${time} not null);
      create index sandboxes_snapshot on sandboxes (snapshot) where snapshot is not null;
      create index sandboxes_spare on sandboxes ("spareFor") where "spareFor" is not null;
      create table chats (key text primary key, app text not null, id text not null, owner text,
        lease integer not null, sandbox text, archive text, "mustRunSteps" integer not null,
        temporary integer not null, "failingTurn" text, "createdAt" ${time} not null, "lastUsedAt" ${time} not null,
        unique (app, id));
      create index chats_used on chats ("lastUsedAt", key);
      create index chats_failing on chats ("failingTurn") where "failingTurn" is not null;
      create table turns (id text primary key, chat text not null references chats on delete cascade,
        at ${time} not null, start text not null, app text not null, "durationMs" double precision not null,
        report text not null);
      create index turns_chat on turns (chat, id);
      create index turns_start on turns (start, id);
      create table messages (id text primary key, chat text not null references chats on delete cascade,
        message text not null);
      create index messages_chat on messages (chat, id);
      insert into meta values ('schema', '1'), ('installation', '${newId()}');
      insert into counters values ('revision', 0), ('turns', 0), ('savedMs', 0), ('collectedAt', ${Date.now()})`,
    );
  },
];

export type Meta = Map<string, string>;

async function readMeta(db: Database): Promise<Meta> {
  const rows = await db.selectFrom('meta').select(['name', 'value']).execute();
  return new Map(rows.map(({ name, value }) => [name, value]));
}

function versionOf(meta: Meta): number {
  const version = Number(meta.get('schema') ?? 0);
  if (version > migrations.length) {
    throw new WarmboxError(
      'STORE_UNAVAILABLE',
      `The database is from a newer release of warmbox (schema ${version}; this one knows ${migrations.length}). Upgrade warmbox.`,
    );
  }
  return version;
}

async function metaOrEmpty(db: Database): Promise<Meta> {
  try {
    return await readMeta(db);
  } catch (error) {
    if (codeOf(error) === '42P01' || messageOf(error).includes('no such table')) return new Map();
    throw error;
  }
}

/** Brings the schema up to date in one transaction, however many processes try at once. */
export async function migrate(db: Database, dialect: 'sqlite' | 'postgres'): Promise<Meta> {
  const meta = await metaOrEmpty(db);
  if (versionOf(meta) === migrations.length) return meta;
  return db.transaction().execute(async (tx) => {
    if (dialect === 'postgres') await sql`select pg_advisory_xact_lock(hashtext('warmbox'))`.execute(tx);
    const tables = await tx.introspection.getTables();
    const from = tables.some(({ name }) => name === 'meta') ? versionOf(await readMeta(tx)) : 0;
    for (const migration of migrations.slice(from)) await migration(tx, dialect === 'postgres' ? 'bytea' : 'blob');
    await tx
      .updateTable('meta')
      .set({ value: `${migrations.length}` })
      .where('name', '=', 'schema')
      .execute();
    return readMeta(tx);
  });
}
