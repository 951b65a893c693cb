import type { Chat, Message, TurnReport } from '../../client/index.js';

/** A turn made through the library has a report and no messages. */
export type StoredTurn = { id: string; report?: TurnReport; messages: Message[] };

export type Cursor = { turn?: string; message?: string };
export type TurnPage = { turns: StoredTurn[]; earlier?: Cursor };

const MESSAGES_A_TURN = 2;

/** The newest `size` turns before the cursor, oldest first, from two lists that are paged apart. */
export async function readTurns(
  chat: Pick<Chat, 'history' | 'messages'>,
  before: Cursor,
  size: number,
): Promise<TurnPage> {
  // One turn more than is shown tells whether there are earlier ones.
  const [reports, messages] = await Promise.all([
    chat.history({ before: before.turn, limit: size + 1 }),
    chat.messages({ before: before.message, limit: (size + 1) * MESSAGES_A_TURN }),
  ]);
  const ids = [
    ...new Set([...reports.map((report) => report.id), ...messages.map((message) => message.turnId)]),
  ].sort();
  const shown = ids.slice(-size);
  const turns = shown.map((id) => ({
    id,
    report: reports.find((report) => report.id === id),
    messages: messages.filter((message) => message.turnId === id),
  }));
  const firstMessage = messages.find((message) => shown.includes(message.turnId));
  const earlier = { turn: shown[0], message: firstMessage?.id ?? before.message };
  return { turns, earlier: ids.length > size ? earlier : undefined };
}
