import type { Chat, PrepareOptions, Process } from '../api/chat.js';
import type { InputOf } from '../api/operations/index.js';
import type { PathParams } from '../api/operations/routes.js';
import { rethrowEndingTurn } from '../api/refused-turn.js';
import { isRepeatableTurn } from '../api/repeatable-turn.js';
import type { Remote } from './remote.js';
import { remoteFetch } from './remote-fetch.js';
import { remoteWorkspace } from './remote-workspace.js';

function turnInput({ env, secrets, rerun, files }: Omit<PrepareOptions, 'onEvent'>): InputOf<'chat.prepare'> {
  return { env, secrets, rerun, files: files?.map(({ name }, part) => ({ name, data: { part } })) };
}

function remoteProcess(remote: Remote, chat: PathParams, id: string): Process {
  const at = { ...chat, process: id };
  return {
    id,
    logs: ({ from } = {}) => remote.call('process.logs', at, { from }),
    write: (data, { end } = {}) => remote.run('process.write', at, { end }, { upload: data }),
    wait: ({ signal } = {}) => remote.call('process.wait', at, {}, { signal }),
    kill: (signal) => remote.run('process.kill', at, { signal }),
  };
}

export function remoteChat(remote: Remote, app: string, id: string): Chat {
  const at = { app, chat: id };
  // This side too may refuse a turn.
  const refused = (error: unknown): Promise<never> => rethrowEndingTurn(error, () => chat);
  const chat: Chat = {
    app,
    id,
    ...remoteWorkspace(remote, at),
    async prepare({ onEvent, signal, ...turn } = {}) {
      const parts = turn.files?.map(({ data }) => data);
      const repeatable = isRepeatableTurn(turn);
      return remote.call('chat.prepare', at, turnInput(turn), { parts, onEvent, signal, repeatable }).catch(refused);
    },
    endTurn: () => remote.run('chat.endTurn', at, {}),
    async send(message, { onEvent, signal, shell, ...turn } = {}) {
      const parts = turn.files?.map(({ data }) => data);
      return remote
        .call('chat.send', at, { message, shell, ...turnInput(turn) }, { parts, onEvent, signal })
        .catch(refused);
    },
    spawn: async (command, { cwd, env, timeoutMs } = {}) =>
      (await remote.call('chat.spawn', at, { command, cwd, env, timeoutMs })).id,
    process: (processId) => remoteProcess(remote, at, processId),
    fetch: remoteFetch(remote, at),
    messages: (page = {}) => remote.call('chat.messages', at, page),
    history: (page = {}) => remote.call('chat.history', at, page),
    state: () => remote.call('chat.state', at, {}),
    sleep: () => remote.run('chat.sleep', at, {}),
    reclaim: () => remote.run('chat.reclaim', at, {}),
    clear: () => remote.run('chat.clear', at, {}),
    remove: () => remote.run('chat.remove', at, {}),
  };
  return chat;
}
