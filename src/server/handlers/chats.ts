import type { Chat, PrepareOptions, Process } from '../../api/chat.js';
import { WarmboxError } from '../../api/errors.js';
import type { ParsedInputs } from '../../api/operations/index.js';
import type { Warmbox } from '../../api/warmbox.js';
import type { ChatOf } from '../chat-handles.js';
import { outsideApp } from '../gate.js';
import { collect } from '../request-body.js';
import type { Call, HandlersOf } from '../run-operation.js';
import { relayFetch } from './relay-fetch.js';

const MAX_WRITE_BYTES = 64 * 1024 * 1024;

function turnOptions(
  { env, secrets, rerun, files }: ParsedInputs['chat.prepare'],
  { content, onEvent }: Call,
  signal: AbortSignal,
): PrepareOptions & Pick<Call, 'onEvent'> {
  return {
    env,
    secrets,
    rerun,
    files: files?.map(({ name, data }) => ({ name, data: content(data) })),
    onEvent,
    signal,
  };
}

function writeTooLarge(): WarmboxError {
  return new WarmboxError('LIMIT_EXCEEDED', 'One write to a process is limited to 64 MiB. Write it in pieces.');
}

export function chatHandlers(box: Warmbox, handleOf: ChatOf): HandlersOf<'chats' | 'chat' | 'process'> {
  const chatOf = ({ exchange }: Call): Chat => handleOf(exchange);
  const processOf = (call: Call): Process => chatOf(call).process(call.exchange.param('process'));
  return {
    'chats.list'(query, { exchange }) {
      const app = exchange.caller?.app;
      if (app !== undefined && (query.app ?? app) !== app) throw outsideApp(app);
      return box.chats.list({ ...query, app: app ?? query.app });
    },
    async 'chats.adHoc'({ settings, id }) {
      const chat = await box.chats.adHoc(settings, id);
      return { app: chat.app, id: chat.id };
    },
    'chat.prepare': (turn, call) => chatOf(call).prepare(turnOptions(turn, call, call.exchange.connectionSignal)),
    'chat.endTurn': (_, call) => chatOf(call).endTurn(),
    'chat.send': ({ message, shell, ...turn }, call) =>
      chatOf(call).send(message, { ...turnOptions(turn, call, call.exchange.signal), shell }),
    'chat.messages': (page, call) => chatOf(call).messages(page),
    'chat.history': (page, call) => chatOf(call).history(page),
    'chat.state': (_, call) => chatOf(call).state(),
    'chat.fetch': ({ port }, call) => relayFetch(chatOf(call), port, call),
    'chat.sleep': (_, call) => chatOf(call).sleep(),
    'chat.reclaim': (_, call) => chatOf(call).reclaim(),
    'chat.clear': (_, call) => chatOf(call).clear(),
    'chat.remove': (_, call) => chatOf(call).remove(),
    'chat.spawn': async ({ command, ...options }, call) => ({ id: await chatOf(call).spawn(command, options) }),
    'process.logs': (options, call) => processOf(call).logs(options),
    'process.write': async (options, call) =>
      processOf(call).write(await collect(call.upload(), MAX_WRITE_BYTES, writeTooLarge), options),
    'process.wait': (_, call) => processOf(call).wait({ signal: call.exchange.signal }),
    'process.kill': ({ signal }, call) => processOf(call).kill(signal),
  };
}
