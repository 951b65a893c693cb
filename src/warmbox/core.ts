import type { Chat } from '../api/chat.js';
import { toWarmboxError } from '../api/errors.js';
import type { ChatServices } from '../chats/session.js';
import type { Sessions } from '../chats/sessions.js';
import type { ChatRef } from '../store/chats.js';
import type { Reserve } from '../store/reserve.js';
import type { Vault } from '../store/vault.js';
import { type Router, refuseIfClosed } from './router.js';
import type { Settings } from './settings.js';

/** The parts of an embedded warmbox, as its public objects see them. */
export type Core = ChatServices & {
  settings: Settings;
  vault: Vault;
  reserve: Reserve;
  sessions: Sessions;
  router: Router;
  localChat(ref: ChatRef): Chat;
  chat(app: string, id: string): Chat;
};

/** Makes a public method of `work`: it is refused after `close`, and raises nothing but `WarmboxError`. */
export function publicMethod<Args extends unknown[], T>(
  { background }: Core,
  work: (...args: Args) => Promise<T>,
): (...args: Args) => Promise<T> {
  return async (...args) => {
    try {
      refuseIfClosed(background.closing);
      return await work(...args);
    } catch (error) {
      throw toWarmboxError(error);
    }
  };
}
