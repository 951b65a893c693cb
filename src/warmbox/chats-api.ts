import { randomUUID } from 'node:crypto';
import type { Chat } from '../api/chat.js';
import { AD_HOC_APP, type AppSettingsInput, appSettingsSchema, chatIdSchema, chatQuerySchema } from '../api/inputs.js';
import { parseInput } from '../api/parse-input.js';
import type { ChatSummary } from '../api/results/chat.js';
import type { Chats } from '../api/warmbox.js';
import { DRAFT_APP, settingsIdOf } from '../chats/chat-ref.js';
import { type ChatRow, insertChat, pageOfChats } from '../store/chats.js';
import { type Core, publicMethod } from './core.js';

export async function adHocChat(core: Core, input: AppSettingsInput, id?: string): Promise<Chat> {
  core.sandboxes.engine.driver.expectStart?.();
  const settings = parseInput(appSettingsSchema, input, 'app');
  const ref = { app: AD_HOC_APP, id: id === undefined ? randomUUID() : parseInput(chatIdSchema, id, 'chat id') };
  // The row comes first, so that `gc` finds the settings through it whatever happens next.
  if (id === undefined) await insertChat(core.store.db, ref, null, true);
  // These settings are the whole of the call's: no earlier call's secrets stay.
  await core.apps.save(settingsIdOf(ref), { ...settings, secrets: settings.secrets ?? {} });
  return core.chat(ref.app, ref.id);
}

function statusOf({ sandbox, archive, owner }: ChatRow, alive: Map<string, unknown>): ChatSummary['status'] {
  if (sandbox === null) return archive === null ? 'empty' : 'reclaimed';
  return owner !== null && alive.has(owner) ? 'awake' : 'asleep';
}

export function chatsApi(core: Core): Chats {
  return {
    adHoc: publicMethod(core, (settings, id) => adHocChat(core, settings, id)),
    list: publicMethod(core, async (query = {}) => {
      const filter = { ...parseInput(chatQuerySchema, query, 'query'), exceptApp: DRAFT_APP };
      await core.journal.flush();
      const { rows, ...more } = await pageOfChats(core.store.db, filter);
      const { alive } = await core.owner.survey();
      const items = rows.map((row) => ({
        app: row.app,
        id: row.id,
        status: statusOf(row, alive),
        createdAt: row.createdAt,
        lastUsedAt: row.lastUsedAt,
      }));
      return { items, ...more };
    }),
  };
}
