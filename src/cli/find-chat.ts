import type { Chat } from '../api/chat.js';
import { WarmboxError } from '../api/errors.js';
import { AD_HOC_APP, type ChatQuery } from '../api/inputs.js';
import type { ChatSummary } from '../api/results/chat.js';
import type { Warmbox } from '../api/warmbox.js';

async function* matching(box: Warmbox, id: string, query: ChatQuery): AsyncGenerator<ChatSummary> {
  let cursor: string | undefined;
  do {
    const page = await box.chats.list({ ...query, idPrefix: id, cursor, limit: 1000 });
    yield* page.items.filter((chat) => chat.id === id);
    cursor = page.nextCursor;
  } while (cursor !== undefined);
}

/** A chat that has been used. The library makes one of any id, which would let a mistyped id pass for a success. */
export async function existingChat(box: Warmbox, id: string, app?: string): Promise<Chat> {
  const others: string[] = [];
  for await (const chat of matching(box, id, { app })) {
    if (chat.app === (app ?? AD_HOC_APP)) return box.chat(chat.app, id);
    others.push(`--app ${chat.app}`);
  }
  if (others.length > 0) {
    throw new WarmboxError('NOT_FOUND', `The chat "${id}" belongs to a saved app. Add ${others.join(' or ')}.`);
  }
  const where = app === undefined ? '' : ` in the app ${app}`;
  throw new WarmboxError('NOT_FOUND', `There is no chat "${id}"${where}. See "warmbox chat list".`);
}

/** As `existingChat`, but a saved app's chat exists from first use. */
export async function usableChat(box: Warmbox, id: string, app?: string): Promise<Chat> {
  return app === undefined ? existingChat(box, id) : box.chat(app, id);
}
