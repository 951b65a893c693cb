import { posix } from 'node:path';
import type { Files } from '../api/chat.js';
import { chunksOf, textOf } from '../api/content.js';
import { WarmboxError } from '../api/errors.js';
import { contentSchema, listFilesSchema, pathSchema } from '../api/inputs.js';
import { parseInput } from '../api/parse-input.js';
import type { Guest } from '../sandbox/guest.js';
import { streamOfCall } from '../setup/stream-of-call.js';
import type { ChatRef } from '../store/chats.js';
import { pathIn } from './command.js';
import { listFiles } from './list-files.js';
import type { Session } from './session.js';
import type { Sessions } from './sessions.js';
import { ready } from './turn.js';

// Node's longest string is a little under 512 MiB.
const MAX_READ_BYTES = 500 * 2 ** 20;

export function chatFiles(sessions: Sessions, ref: ChatRef): Omit<Files, 'url'> {
  async function at<T>(
    path: string,
    signal: AbortSignal | undefined,
    work: (guest: Guest, path: string, session: Session) => Promise<T>,
  ): Promise<T> {
    parseInput(pathSchema, path, 'path');
    return sessions.use(ref, async (session) =>
      work((await ready(session, 'files', signal)).sandbox.guest, pathIn(session, path), session),
    );
  }

  const read: Files['read'] = (path, { signal } = {}) =>
    at(path, signal, async (guest, path) => {
      const chunks: Buffer[] = [];
      let bytes = 0;
      const onData = (data: Buffer): void => {
        bytes += data.length;
        if (bytes > MAX_READ_BYTES)
          throw new WarmboxError('LIMIT_EXCEEDED', `${path} is too large to read at once. Stream it.`);
        chunks.push(data);
      };
      await guest.call('readFile', { path, maxBytes: MAX_READ_BYTES }, { signal, onData });
      return Buffer.concat(chunks, bytes);
    });

  return {
    read,
    readText: async (path, options) => textOf(await read(path, options)),
    stream: (path, { signal } = {}) =>
      at(path, signal, async (guest, path, session) => {
        const { call, stream, begun } = streamOfCall(guest, 'readFile', { path }, signal);
        sessions.keepAwake(session, call.result);
        await begun;
        return stream;
      }),
    async write(path, data, { signal } = {}) {
      parseInput(contentSchema, data, 'data');
      await at(path, signal, (guest, path) =>
        guest.call('writeFile', { path, keepExisting: false }, { signal, input: chunksOf(data) }),
      );
    },
    async list(folder = '.', options = {}) {
      const settings = parseInput(listFilesSchema, options, 'options');
      const listed = await at(folder || '.', undefined, (guest, path) => listFiles(guest, { path, ...settings }));
      const prefix = folder === '.' || folder === '' ? '' : folder.replace(/\/*$/, '/');
      return listed.map(({ path, type, size, modifiedAt }) => ({
        name: posix.basename(path),
        path: prefix + path,
        type,
        size,
        modifiedAt,
      }));
    },
    async remove(path) {
      await at(path, undefined, (guest, path) => guest.call('removeFile', { path }));
    },
  };
}
