import type { NamePage } from '../api/inputs.js';
import type { Database, Tables } from './schema.js';

export type AppRow = Tables['apps'];

export function findApp(db: Database, id: string): Promise<AppRow | undefined> {
  return db.selectFrom('apps').selectAll().where('id', '=', id).executeTakeFirst();
}

export function listApps(db: Database, { after, limit }: NamePage): Promise<AppRow[]> {
  let query = db
    .selectFrom('apps')
    .selectAll()
    .where((eb) => eb(eb.fn('substr', ['id', eb.lit(1), eb.lit(1)]), '!=', '_'))
    .orderBy('id');
  if (after !== undefined) query = query.where('id', '>', after);
  return (limit === undefined ? query : query.limit(limit)).execute();
}

/** Returns the first binding whose skill or version is not stored, and then writes nothing. */
export async function writeApp(db: Database, row: AppRow, bindings: Tables['bindings'][]): Promise<string | undefined> {
  if (bindings.length > 0) {
    const names = bindings.map(({ skill }) => skill);
    const versions = await db
      .selectFrom('versions')
      .select(['name', 'versionId', 'listed'])
      .where('name', 'in', names)
      .execute();
    const stored = new Set(
      versions.flatMap(({ name, versionId, listed }) => (listed ? [versionId, `${name}@`] : versionId)),
    );
    const missing = bindings.find(({ skill, versionId }) => !stored.has(versionId ?? `${skill}@`));
    if (missing) return missing.skill;
  }
  // A longer timeout or a higher limit may be the cure, so the next chat tries the snapshot again.
  await db
    .updateTable('snapshots')
    .set({ createdAt: 0 })
    .where('app', '=', row.id)
    .where('status', '=', 'refused')
    .execute();
  await deleteApp(db, row.id);
  await db.insertInto('apps').values(row).execute();
  if (bindings.length > 0) await db.insertInto('bindings').values(bindings).execute();
  return undefined;
}

export async function deleteApp(db: Database, id: string): Promise<void> {
  await db.deleteFrom('apps').where('id', '=', id).execute();
}
