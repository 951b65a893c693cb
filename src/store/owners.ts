import type { Database, Tables } from './schema.js';

export type OwnerRow = Tables['owners'];

export async function writeOwner(db: Database, row: OwnerRow): Promise<void> {
  await db
    .insertInto('owners')
    .values(row)
    .onConflict((conflict) => conflict.column('id').doUpdateSet(row))
    .execute();
}

export function listOwners(db: Database): Promise<OwnerRow[]> {
  return db.selectFrom('owners').selectAll().orderBy('id', 'desc').execute();
}

export async function deleteOwner(db: Database, { id, expiresAt }: Pick<OwnerRow, 'id' | 'expiresAt'>): Promise<void> {
  await db.deleteFrom('owners').where('id', '=', id).where('expiresAt', '<=', expiresAt).execute();
}
