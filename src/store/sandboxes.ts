import type { Database, Tables } from './schema.js';

export type SandboxRow = Tables['sandboxes'];

export async function insertSandbox(db: Database, row: SandboxRow): Promise<void> {
  await db.insertInto('sandboxes').values(row).execute();
}

export function findSandbox(db: Database, id: string): Promise<SandboxRow | undefined> {
  return db.selectFrom('sandboxes').selectAll().where('id', '=', id).executeTakeFirst();
}

/** Changes it only while `owner` is still its owner. */
export async function updateSandbox(
  db: Database,
  id: string,
  owner: string | null,
  change: Partial<SandboxRow>,
): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable('sandboxes')
    .set(change)
    .where('id', '=', id)
    .where('owner', owner === null ? 'is' : '=', owner)
    .executeTakeFirst();
  return numUpdatedRows > 0n;
}

export async function deleteSandbox(db: Database, id: string): Promise<void> {
  await db.deleteFrom('sandboxes').where('id', '=', id).execute();
}

export async function sandboxIds(db: Database): Promise<Set<string>> {
  return new Set((await db.selectFrom('sandboxes').select('id').execute()).map(({ id }) => id));
}

/** Those that no chat has: spares, and sandboxes on their way to being a chat's, a spare or a snapshot. */
export function unassignedSandboxes(db: Database): Promise<SandboxRow[]> {
  return db
    .selectFrom('sandboxes')
    .selectAll()
    .where((eb) => eb.or([eb('owner', 'is not', null), eb('spareFor', 'is not', null)]))
    .execute();
}

/** Spares that were ready, whoever holds them now. */
export function findSpares(db: Database, fingerprint?: string): Promise<SandboxRow[]> {
  const spares = db.selectFrom('sandboxes').selectAll();
  return spares.where('spareFor', fingerprint ? '=' : 'is not', fingerprint ?? null).execute();
}

/** Deletes an unassigned sandbox's row unless someone has taken it since `row` was read. */
export async function deleteUnassigned(db: Database, { id, owner }: SandboxRow): Promise<boolean> {
  const row = db.deleteFrom('sandboxes').where('id', '=', id);
  const unchanged =
    owner === null ? row.where('owner', 'is', null).where('spareFor', 'is not', null) : row.where('owner', '=', owner);
  return (await unchanged.executeTakeFirst()).numDeletedRows > 0n;
}

/** Takes a spare that its owner left asleep. Only one caller gets it. */
export async function takeSleepingSpare(db: Database, id: string, owner: string): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable('sandboxes')
    .set({ owner })
    .where('id', '=', id)
    .where('owner', 'is', null)
    .where('spareFor', 'is not', null)
    .executeTakeFirst();
  return numUpdatedRows > 0n;
}
