import { createHash, randomBytes } from 'node:crypto';
import { WarmboxError } from '../api/errors.js';
import type { ApiKey } from '../api/results/system.js';
import { newId } from './ids.js';
import type { Database, Tables } from './schema.js';

// A key is 256 random bits, so a fast hash is as good as a slow one.
export function hashKey(key: string): string {
  return createHash('sha256').update(key).digest('hex');
}

function toApiKey({ id, name, app, createdAt, revokedAt }: Tables['keys']): ApiKey {
  return { id, name, createdAt, ...(app !== null && { app }), ...(revokedAt !== null && { revokedAt }) };
}

export async function insertKey(db: Database, name: string, app: string | null): Promise<{ id: string; key: string }> {
  const id = newId();
  const key = `wb_${randomBytes(32).toString('base64url')}`;
  await db
    .insertInto('keys')
    .values({ id, hash: hashKey(key), name, app, createdAt: Date.now() })
    .execute();
  return { id, key };
}

export async function listKeys(db: Database): Promise<ApiKey[]> {
  return (await db.selectFrom('keys').selectAll().orderBy('id').execute()).map(toApiKey);
}

export async function findLiveKey(db: Database, hash: string): Promise<ApiKey | undefined> {
  const row = await db.selectFrom('keys').selectAll().where('hash', '=', hash).executeTakeFirst();
  return row?.revokedAt === null ? toApiKey(row) : undefined;
}

export async function revokeKeys(db: Database, column: 'id' | 'app', value: string): Promise<void> {
  const { numUpdatedRows } = await db
    .updateTable('keys')
    .set((eb) => ({ revokedAt: eb.fn.coalesce('revokedAt', eb.val(Date.now())) }))
    .where(column, '=', value)
    .executeTakeFirst();
  if (column === 'id' && numUpdatedRows === 0n) {
    throw new WarmboxError('NOT_FOUND', `There is no key with the id "${value}". List the keys to see their ids.`);
  }
}
