import { sendMessage } from '../agent/send.js';
import type { Chat, SendOptions } from '../api/chat.js';
import type { ModelOptions } from '../api/options.js';
import type { Message, SendResult } from '../api/results/message.js';
import { withEither } from '../lifecycle/abortable.js';
import { insertMessage } from '../store/turns.js';
import { exec } from './command.js';
import type { Session } from './session.js';

/** `chat.send`, where the chat is held. Clear Chat ends it, and then nothing of it is stored. */
export function modelTurn(
  session: Session,
  context: { chat: Chat; model?: ModelOptions },
  text: string,
  options: SendOptions,
): Promise<SendResult> {
  const interrupted = session.interruption.signal;
  const { erasures } = session;
  const save = async (message: Message): Promise<void> => {
    if (session.erasures === erasures) await insertMessage(session.services.store.db, session.lease.row.key, message);
  };
  // Its commands keep its own end user's variables, whoever prepares the chat meanwhile.
  const turn = { env: options.env ?? {}, secrets: options.secrets ?? {} };
  const chat: Chat = { ...context.chat, exec: (command, own = {}) => exec(session, command, own, turn) };

  async function run(signal: AbortSignal): Promise<SendResult> {
    const { instructions } = (await session.resolveApp()).settings;
    // This sends the call to the chat's owner, if that is another process. A new chat is made by the turn itself.
    await session.inTurn(() => session.hold(false, signal), signal);
    return sendMessage({ ...context, chat, instructions, save }, text, { ...options, signal });
  }
  return withEither(interrupted, options.signal, (signal) => session.sends.run(() => run(signal), signal));
}
