import type { Database, Tables } from './schema.js';

export type SnapshotRow = Tables['snapshots'];

/** The newest first. */
export function findSnapshots(db: Database, key?: string): Promise<SnapshotRow[]> {
  const all = db.selectFrom('snapshots').selectAll().orderBy('id', 'desc');
  return (key === undefined ? all : all.where('key', '=', key)).execute();
}

export async function insertSnapshot(db: Database, row: SnapshotRow): Promise<void> {
  await db.insertInto('snapshots').values(row).execute();
}

export function updateSnapshot(
  db: Database,
  id: string,
  change: Partial<SnapshotRow>,
): Promise<SnapshotRow | undefined> {
  return db.updateTable('snapshots').set(change).where('id', '=', id).returningAll().executeTakeFirst();
}

/** Deletes it unless a sandbox, awake or asleep, stands on it, or its status has changed since `row` was read. */
export async function deleteUnusedSnapshot(db: Database, { id, status }: SnapshotRow): Promise<boolean> {
  const { numDeletedRows } = await db
    .deleteFrom('snapshots')
    .where('id', '=', id)
    .where('status', '=', status)
    .where((eb) => eb.not(eb.exists(eb.selectFrom('sandboxes').select('id').where('snapshot', '=', id))))
    .executeTakeFirst();
  return numDeletedRows > 0n;
}
