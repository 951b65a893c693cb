import { chmod } from 'node:fs/promises';
import { sql } from 'kysely';
import type { Database, Tables } from './schema.js';
import { addToCounter, type Store } from './store.js';

const PAGE = 200;

/** In an order that foreign keys allow, each with a column to page by. */
const pagedTables = {
  versions: 'versionId',
  skills: 'name',
  apps: 'id',
  keys: 'id',
  chats: 'key',
  turns: 'id',
  messages: 'id',
} as const;

export async function isEmpty({ db }: Store): Promise<boolean> {
  for (const table of ['versions', 'apps', 'keys', 'chats'] as const) {
    if (await db.selectFrom(table).selectAll().limit(1).executeTakeFirst()) return false;
  }
  return true;
}

type Row = Record<string, unknown>;

async function insertRows(db: Database, table: string, rows: Row[]): Promise<void> {
  if (rows.length > 0) await db.withTables<Record<string, Row>>().insertInto(table).values(rows).execute();
}

async function copyBlob(from: Database, to: Database, id: string): Promise<void> {
  await insertRows(to, 'blobs', await from.selectFrom('blobs').selectAll().where('id', '=', id).execute());
  const chunks = from.selectFrom('blobChunks').selectAll().where('blob', '=', id);
  for (let position = 0; ; position++) {
    const chunk = await chunks.where('position', '=', position).executeTakeFirst();
    if (!chunk) return;
    await insertRows(to, 'blobChunks', [{ ...chunk, data: Buffer.from(chunk.data) }]);
  }
}

// Sandboxes are not copied, so each chat starts again. A reclaimed one has its files in its archive.
const withoutSandbox: Partial<Tables['chats']> = { owner: null, sandbox: null };

/** Copies all that is not a sandbox, as it stands at one moment, into an empty store: whole or not at all. */
export async function copyRecords(source: Store, target: Store): Promise<void> {
  const reading = source.shared
    ? source.db.transaction().setIsolationLevel('repeatable read')
    : source.db.transaction();
  await reading.execute((from) =>
    target.db.transaction().execute(async (to) => {
      for (const [table, key] of Object.entries(pagedTables)) {
        const page = sql.table(table);
        for (let after = '', more = true; more; ) {
          const { rows } =
            await sql<Row>`select * from ${page} where ${sql.ref(key)} > ${after} order by ${sql.ref(key)} limit ${PAGE}`.execute(
              from,
            );
          for (const blob of rows.map((row) => row.blob ?? row.archive))
            if (typeof blob === 'string') await copyBlob(from, to, blob);
          await insertRows(to, table, table === 'chats' ? rows.map((row) => ({ ...row, ...withoutSandbox })) : rows);
          after = String(rows.at(-1)?.[key]);
          more = rows.length === PAGE;
        }
      }
      for (const binding of await from.selectFrom('bindings').selectAll().execute())
        await insertRows(to, 'bindings', [binding]);
      for (const { name, value } of await from
        .selectFrom('counters')
        .selectAll()
        .where('name', '!=', 'collectedAt')
        .execute()) {
        await addToCounter(to, name, value);
      }
      await to.deleteFrom('meta').where('name', '=', 'keyCheck').execute();
      await insertRows(to, 'meta', await from.selectFrom('meta').selectAll().where('name', '=', 'keyCheck').execute());
    }),
  );
}

/** Writes a SQLite store as one private file, with nothing left in a journal beside it. */
export async function exportDatabase({ db }: Store, file: string): Promise<void> {
  await sql`vacuum into ${file}`.execute(db);
  await chmod(file, 0o600);
}
