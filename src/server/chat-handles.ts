import type { Chat } from '../api/chat.js';
import type { Warmbox } from '../api/warmbox.js';
import type { Exchange } from './exchange.js';

const MAX_HANDLES = 2000;

export type ChatOf = (exchange: Exchange) => Chat;

/** The chat that a request names. A handle holds no state, but making one costs a fifth of a warm turn. */
export function chatHandles(box: Warmbox): ChatOf {
  const handles = new Map<string, Chat>();
  return (exchange) => {
    const [app, id] = [exchange.param('app'), exchange.param('chat')];
    const key = `${app.length} ${app}${id}`;
    let chat = handles.get(key);
    if (!chat) {
      chat = box.chat(app, id);
      if (handles.size >= MAX_HANDLES) handles.clear();
      if (key.length < 1024) handles.set(key, chat);
    }
    return chat;
  };
}
