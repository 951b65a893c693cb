import * as z from 'zod';
import type { Chat, Files, PrepareOptions, Process } from '../api/chat.js';
import { WarmboxError } from '../api/errors.js';
import {
  attachmentsSchema,
  commandSchema,
  commandSettingsSchema,
  contentSchema,
  portSchema,
  signalSchema,
  terminalSizeSchema,
  timePageSchema,
  turnSettingsSchema,
} from '../api/inputs.js';
import type { ModelOptions } from '../api/options.js';
import { parseInput } from '../api/parse-input.js';
import { requestOf } from '../api/request-of.js';
import type { StateFile } from '../api/results/chat.js';
import { abortable } from '../lifecycle/abortable.js';
import { type ChatRef, findChat } from '../store/chats.js';
import { pageOfMessages, pageOfTurns } from '../store/turns.js';
import { hasOwnSettings } from './chat-ref.js';
import { exec } from './command.js';
import { erase } from './erase.js';
import { chatFiles } from './files.js';
import { existingSandbox } from './get-sandbox.js';
import { findProcess, type RunningProcess, spawn } from './processes.js';
import { reclaim } from './reclaim.js';
import type { Session } from './session.js';
import type { Sessions } from './sessions.js';
import { sleep } from './sleep.js';
import { openTerminal } from './terminal.js';
import { prepare, ready } from './turn.js';

export type ChatOptions = {
  model?: ModelOptions;
  link(ref: ChatRef, ...args: Parameters<Files['url']>): Promise<string>;
};

function checkedTurn<Options extends Omit<PrepareOptions, 'onEvent'>>(options: Options): Options {
  const settings = parseInput(turnSettingsSchema, options, 'options');
  return {
    ...options,
    ...settings,
    files: options.files && parseInput(attachmentsSchema, options.files, 'attachments'),
  };
}

async function readState(session: Session): Promise<StateFile | null> {
  const running = session.lease.isSure && session.awake?.sandbox;
  const sandbox =
    running && !running.guest.isClosed && !running.isStopped && !session.isEnding
      ? running
      : await session.inTurn(async () => {
          const app = await session.resolveApp();
          return (await session.hold(false)) && (await existingSandbox(session, app))?.sandbox;
        });
  const text = sandbox ? (await sandbox.guest.call('inspect', null)).state : null;
  return sandbox && text !== null && sandbox.parse(text) ? { skillEntrypoints: [], ...JSON.parse(text.trim()) } : null;
}

/** A chat as this process runs it. Each call raises `OwnedElsewhere`, before it acts, if a server holds the chat. */
export function localChat(sessions: Sessions, ref: ChatRef, { model, link }: ChatOptions): Chat {
  const { store, journal, apps } = sessions.services;
  const use = <T>(work: (session: Session) => Promise<T>): Promise<T> => sessions.use(ref, work);

  /** The key of the chat's row, with all that has happened in it written. */
  async function storedKey(): Promise<string | undefined> {
    await journal.flush();
    const row = await findChat(store.db, ref);
    if (!row && !hasOwnSettings(ref)) await apps.get(ref.app);
    return row?.key;
  }

  function process(id: string): Process {
    const withIt = <T>(work: (found: RunningProcess) => Promise<T>): Promise<T> =>
      use(async (session) => work(await findProcess(session, id)));
    return {
      id,
      async logs({ from = 0 } = {}) {
        parseInput(z.int().min(0), from, 'position');
        return withIt(async ({ log, running }) => ({ ...log.read(from), running }));
      },
      write: (data, { end } = {}) =>
        withIt(async ({ call, running }) => {
          if (!running) throw new WarmboxError('INVALID_INPUT', 'The process has ended, so it reads no more input.');
          await call.write(typeof data === 'string' ? Buffer.from(data) : data);
          if (end) call.end();
        }),
      wait: ({ signal } = {}) => withIt(({ result }) => abortable(result, signal)),
      async kill(signal = 'SIGTERM') {
        parseInput(signalSchema, signal, 'signal');
        return withIt(async ({ call }) => call.note({ signal }));
      },
    };
  }

  const chat: Chat = {
    ...ref,
    files: { ...chatFiles(sessions, ref), url: (path, options) => link(ref, path, options) },
    process,
    async prepare(options = {}) {
      return use(async (session) => {
        const { turn } = session;
        try {
          return await prepare(session, checkedTurn(options));
        } catch (error) {
          // Even a turn that is cancelled before it begins ends the last.
          if (session.turn === turn) session.forgetTurn();
          throw error;
        }
      });
    },
    endTurn: () =>
      use(async (session) => {
        // After the turns that came before it, and before later commands. It need not wait for their setups.
        void session.inTurn(async () => session.forgetTurn());
        if (!session.lease.isSure) await session.lease.otherHolder(await findChat(store.db, ref));
      }),
    async exec(command, options = {}) {
      parseInput(commandSchema, command, 'command');
      parseInput(commandSettingsSchema, options, 'options');
      if (options.stdin !== undefined) parseInput(contentSchema, options.stdin, 'stdin');
      return use((session) => exec(session, command, options));
    },
    async spawn(command, options = {}) {
      parseInput(commandSchema, command, 'command');
      const settings = parseInput(commandSettingsSchema, options, 'options');
      return use(async (session) => {
        const { id, result } = await spawn(session, command, settings);
        sessions.keepAwake(session, result);
        return id;
      });
    },
    async terminal(options = {}) {
      const size = parseInput(terminalSizeSchema, options, 'terminal size');
      return use(async (session) => {
        const terminal = await openTerminal(session, size);
        sessions.keepAwake(session, terminal.exited);
        return terminal;
      });
    },
    async fetch(port, target = '/', init) {
      parseInput(portSchema, port, 'port');
      const { fetchInside } = await import('./fetch-inside.js');
      return use(async (session) => {
        const { sandbox } = await ready(session, 'commands', init?.signal ?? undefined);
        const request = requestOf(target, init);
        const socket = await sandbox.guest.socket(port);
        sessions.keepAwake(session, new Promise((resolve) => socket.once('close', resolve)));
        return fetchInside(socket, port, request);
      });
    },
    async send(message, options = {}) {
      const checked = checkedTurn(options);
      const { modelTurn } = await import('./model-turn.js');
      return use((session) => modelTurn(session, { chat, model }, message, checked));
    },
    async messages(page = {}) {
      const checked = parseInput(timePageSchema, page, 'page');
      const key = await storedKey();
      return key ? pageOfMessages(store.db, key, checked) : [];
    },
    async history(page = {}) {
      const checked = parseInput(timePageSchema, page, 'page');
      const key = await storedKey();
      return key ? pageOfTurns(store.db, key, checked) : [];
    },
    state: () => use(readState),
    sleep: () => use(sleep),
    reclaim: () =>
      use((session) =>
        session.inTurn(async () => {
          if (await session.hold(false)) await reclaim(session, await session.resolveApp());
        }),
      ),
    clear: () => use((session) => erase(session, false)),
    remove: () => use((session) => erase(session, true)),
  };
  return chat;
}
