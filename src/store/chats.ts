import { WarmboxError } from '../api/errors.js';
import { newId } from './ids.js';
import type { Database, Tables } from './schema.js';

export type ChatRow = Tables['chats'];
export type ChatRef = { app: string; id: string };

export function findChat(db: Database, { app, id }: ChatRef): Promise<ChatRow | undefined> {
  return db.selectFrom('chats').selectAll().where('app', '=', app).where('id', '=', id).executeTakeFirst();
}

/** Undefined if the chat exists already. */
export async function insertChat(
  db: Database,
  { app, id }: ChatRef,
  owner: string | null,
  temporary = false,
): Promise<ChatRow | undefined> {
  const now = Date.now();
  const row: ChatRow = {
    key: newId(),
    app,
    id,
    owner,
    lease: 1,
    sandbox: null,
    archive: null,
    mustRunSteps: 0,
    temporary: Number(temporary),
    failingTurn: null,
    createdAt: now,
    lastUsedAt: now,
  };
  const { numInsertedOrUpdatedRows } = await db
    .insertInto('chats')
    .values(row)
    .onConflict((conflict) => conflict.doNothing())
    .executeTakeFirst();
  return numInsertedOrUpdatedRows ? row : undefined;
}

/** Changes the chat only while its lease is still the one in `held`, and returns it as it then is. */
export function updateChat(db: Database, held: ChatRow, change: Partial<ChatRow>): Promise<ChatRow | undefined> {
  return db
    .updateTable('chats')
    .set(change)
    .where('key', '=', held.key)
    .where('lease', '=', held.lease)
    .returningAll()
    .executeTakeFirst();
}

/** Deletes the chat's turns and messages. */
export async function deleteConversation(db: Database, key: string): Promise<void> {
  await db.deleteFrom('turns').where('chat', '=', key).execute();
  await db.deleteFrom('messages').where('chat', '=', key).execute();
}

export async function deleteChat(db: Database, key: string): Promise<void> {
  await db.deleteFrom('chats').where('key', '=', key).execute();
}

export type ChatFilter = { app?: string; exceptApp?: string; idPrefix?: string; cursor?: string; limit: number };

/** The most recently used first. Temporary chats are left out. */
export async function pageOfChats(db: Database, filter: ChatFilter): Promise<{ rows: ChatRow[]; nextCursor?: string }> {
  const { app, exceptApp, idPrefix, cursor, limit } = filter;
  let query = db.selectFrom('chats').selectAll().where('temporary', '=', 0);
  if (app !== undefined) query = query.where('app', '=', app);
  if (exceptApp !== undefined) query = query.where('app', '!=', exceptApp);
  if (idPrefix) {
    query = query.where((eb) => eb(eb.fn('substr', ['id', eb.lit(1), eb.lit([...idPrefix].length)]), '=', idPrefix));
  }
  if (cursor) {
    const [, time, key] = /^(\d{1,15})-([0-9a-f]{24})$/.exec(cursor) ?? [];
    if (!key) throw new WarmboxError('INVALID_INPUT', "That cursor is not one of ours. Pass a page's nextCursor.");
    query = query.where((eb) => eb(eb.refTuple('lastUsedAt', 'key'), '<', eb.tuple(Number(time), key)));
  }
  const rows = await query
    .orderBy('lastUsedAt', 'desc')
    .orderBy('key', 'desc')
    .limit(limit + 1)
    .execute();
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { rows: rows.slice(0, limit), ...(last && { nextCursor: `${last.lastUsedAt}-${last.key}` }) };
}

/** Chats that `gc` may have work for: held by someone, temporary, or with a sandbox and unused since `idleSince`. */
export function chatsToReview(db: Database, idleSince: number): Promise<ChatRow[]> {
  return db
    .selectFrom('chats')
    .selectAll()
    .where((eb) =>
      eb.or([
        eb('owner', 'is not', null),
        eb('temporary', '=', 1),
        eb.and([eb('sandbox', 'is not', null), eb('lastUsedAt', '<', idleSince)]),
      ]),
    )
    .execute();
}

/** How many chats with a sandbox each owner holds; `null` for those that nobody holds. */
export function countSandboxesByOwner(db: Database): Promise<{ owner: string | null; count: number }[]> {
  return db
    .selectFrom('chats')
    .select((eb) => ['owner', eb.fn.countAll<number>().as('count')])
    .where('sandbox', 'is not', null)
    .groupBy('owner')
    .execute();
}
