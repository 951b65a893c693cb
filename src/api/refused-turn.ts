import type { Chat } from './chat.js';
import { codeOf } from './errors.js';

/** Even a turn whose input is refused ends the last: its commands must not get another end user's secrets. */
export async function rethrowEndingTurn(error: unknown, chat: () => Chat): Promise<never> {
  if (codeOf(error) === 'INVALID_INPUT' || codeOf(error) === 'LIMIT_EXCEEDED') {
    // If this fails too, the refusal is still the error that the caller needs.
    await chat()
      .endTurn()
      .catch(() => {});
  }
  throw error;
}
