import type { Chat, Workspace } from '../api/chat.js';
import { rethrowEndingTurn } from '../api/refused-turn.js';
import { isRepeatableTurn } from '../api/repeatable-turn.js';
import type { ChatRef } from '../store/chats.js';
import type { Route } from './router.js';

const repeatable = { repeatable: true };
const uploads = { uploads: true };

export function routedWorkspace(route: Route<Workspace>): Workspace {
  return {
    exec: (command, options) => route((to) => to.exec(command, options), { uploads: options?.stdin !== undefined }),
    terminal: (options) => route((to) => to.terminal(options), repeatable),
    files: {
      read: (path, options) => route((to) => to.files.read(path, options), repeatable),
      readText: (path, options) => route((to) => to.files.readText(path, options), repeatable),
      stream: (path, options) => route((to) => to.files.stream(path, options), repeatable),
      list: (path, options) => route((to) => to.files.list(path, options), repeatable),
      url: (path, options) => route((to) => to.files.url(path, options), repeatable),
      write: (path, data, options) => route((to) => to.files.write(path, data, options), uploads),
      remove: (path) => route((to) => to.files.remove(path)),
    },
  };
}

/** A chat whose every call goes to whichever process holds it. */
export function routedChat(ref: ChatRef, route: Route<Chat>): Chat {
  const refused = (error: unknown): Promise<never> => rethrowEndingTurn(error, () => chat);
  const chat: Chat = {
    ...ref,
    ...routedWorkspace(route),
    prepare: (options) =>
      route((to) => to.prepare(options), {
        repeatable: isRepeatableTurn(options),
        uploads: !!options?.files?.length,
      }).catch(refused),
    endTurn: () => route((to) => to.endTurn(), repeatable),
    spawn: (command, options) => route((to) => to.spawn(command, options)),
    process: (id) => ({
      id,
      logs: (options) => route((to) => to.process(id).logs(options)),
      write: (data, options) => route((to) => to.process(id).write(data, options)),
      wait: (options) => route((to) => to.process(id).wait(options)),
      kill: (signal) => route((to) => to.process(id).kill(signal)),
    }),
    fetch: (port, request, init) =>
      route((to) => to.fetch(port, request, init), {
        uploads: true,
        once: request instanceof Request && !!request.body,
      }),
    send: (message, options) =>
      route((to) => to.send(message, options), { uploads: !!options?.files?.length }).catch(refused),
    messages: (page) => route((to) => to.messages(page)),
    history: (page) => route((to) => to.history(page)),
    state: () => route((to) => to.state(), repeatable),
    sleep: () => route((to) => to.sleep(), repeatable),
    reclaim: () => route((to) => to.reclaim(), repeatable),
    clear: () => route((to) => to.clear()),
    remove: () => route((to) => to.remove()),
  };
  return chat;
}
