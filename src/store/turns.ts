import type { Message } from '../api/results/message.js';
import type { Overview } from '../api/results/system.js';
import type { StartKind, TurnReport } from '../api/results/turn.js';
import type { Database, Tables } from './schema.js';
import { addToCounter } from './store.js';

export type TurnRow = Tables['turns'];
export type ChatUse = { lastUsedAt: number; failingTurn?: string | null; turns: TurnRow[]; savedMs: number };
type Page = { before?: string; limit: number };

/** Records what happened in each chat, by key. A chat that has been removed since is passed over. */
export async function recordUses(db: Database, uses: Map<string, ChatUse>): Promise<void> {
  let turnCount = 0;
  let savedInAll = 0;
  // In key order, so that two replicas never wait for each other's rows.
  for (const [key, { turns, savedMs, ...change }] of [...uses].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const { numUpdatedRows } = await db.updateTable('chats').set(change).where('key', '=', key).executeTakeFirst();
    if (numUpdatedRows === 0n) continue;
    for (const turn of turns) await db.insertInto('turns').values(turn).execute();
    turnCount += turns.length;
    savedInAll += savedMs;
  }
  if (turnCount > 0) await addToCounter(db, 'turns', turnCount);
  if (savedInAll > 0) await addToCounter(db, 'savedMs', savedInAll);
}

export async function pageOfTurns(db: Database, chat: string, { before, limit }: Page): Promise<TurnReport[]> {
  const query = db.selectFrom('turns').select('report').where('chat', '=', chat).orderBy('id', 'desc').limit(limit);
  const rows = await (before === undefined ? query : query.where('id', '<', before)).execute();
  return rows.reverse().map(({ report }) => JSON.parse(report));
}

export async function pageOfMessages(db: Database, chat: string, { before, limit }: Page): Promise<Message[]> {
  const query = db.selectFrom('messages').select('message').where('chat', '=', chat).orderBy('id', 'desc').limit(limit);
  const rows = await (before === undefined ? query : query.where('id', '<', before)).execute();
  return rows.reverse().map(({ message }) => JSON.parse(message));
}

export async function insertMessage(db: Database, chat: string, message: Message): Promise<void> {
  await db
    .insertInto('messages')
    .values({ id: message.id, chat, message: JSON.stringify(message) })
    .execute();
}

/** The newest first. */
export function latestStarts(db: Database, start: StartKind, limit: number, app?: string): Promise<Overview['starts']> {
  const query = db.selectFrom('turns').select(['at', 'start', 'durationMs']).where('start', '=', start);
  return (app === undefined ? query : query.where('app', '=', app)).orderBy('id', 'desc').limit(limit).execute();
}

export async function failingTurns(
  db: Database,
  limit: number,
): Promise<{ app: string; chat: string; report: TurnReport }[]> {
  const rows = await db
    .selectFrom('chats')
    .innerJoin('turns', 'turns.id', 'chats.failingTurn')
    .select(['chats.app', 'chats.id as chat', 'report'])
    .where('failingTurn', 'is not', null)
    .where('temporary', '=', 0)
    .orderBy('failingTurn', 'desc')
    .limit(limit)
    .execute();
  return rows.map((row) => ({ ...row, report: JSON.parse(row.report) }));
}

/** Keeps each chat's newest `keep` turns. */
export async function pruneTurns(db: Database, keep: number): Promise<void> {
  const long = db.selectFrom('turns').select('chat').groupBy('chat');
  for (const { chat } of await long.having((eb) => eb.fn.countAll(), '>', keep).execute()) {
    const oldestKept = db
      .selectFrom('turns')
      .select('id')
      .where('chat', '=', chat)
      .orderBy('id', 'desc')
      .limit(1)
      .offset(keep - 1);
    await db.deleteFrom('turns').where('chat', '=', chat).where('id', '<', oldestKept).execute();
  }
}

export async function readCounters(db: Database): Promise<Map<Tables['counters']['name'], number>> {
  return new Map((await db.selectFrom('counters').selectAll().execute()).map(({ name, value }) => [name, value]));
}

export async function markCollected(db: Database): Promise<void> {
  await db.updateTable('counters').set({ value: Date.now() }).where('name', '=', 'collectedAt').execute();
}
