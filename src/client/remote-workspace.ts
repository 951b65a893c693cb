import type { Files, Output, Workspace } from '../api/chat.js';
import { textOf } from '../api/content.js';
import type { EventOf } from '../api/operations/index.js';
import type { PathParams } from '../api/operations/routes.js';
import { bytesOf } from './bodies.js';
import type { Remote } from './remote.js';
import { openTerminal } from './remote-terminal.js';

const encoder = new TextEncoder();

function outputOf({ stream, text = '', base64 }: EventOf<'workspace.exec'>): Output {
  if (base64 === undefined) return { stream, data: encoder.encode(text), text };
  const binary = atob(base64);
  const data = new Uint8Array(binary.length);
  for (let index = 0; index < data.length; index++) data[index] = binary.charCodeAt(index);
  return {
    stream,
    data,
    get text() {
      return textOf(data);
    },
  };
}

function remoteFiles(remote: Remote, at: PathParams): Files {
  const stream: Files['stream'] = async (path, { signal } = {}) =>
    (await remote.download('files.read', at, { path }, { signal })).body;
  const read: Files['read'] = async (path, options) => bytesOf(await stream(path, options));
  return {
    stream,
    read,
    readText: async (path, options) => textOf(await read(path, options)),
    write: (path, data, { signal } = {}) => remote.run('files.write', at, { path }, { upload: data, signal }),
    list: (path, { recursive, modifiedSince } = {}) =>
      remote.call('files.list', at, { path, recursive, modifiedSince: modifiedSince?.valueOf() }),
    remove: (path) => remote.run('files.remove', at, { path }),
    url: async (path, { expiresInSeconds } = {}) =>
      (await remote.call('files.url', at, { path, expiresInSeconds })).url,
  };
}

export function remoteWorkspace(remote: Remote, at: PathParams): Workspace {
  return {
    files: remoteFiles(remote, at),
    exec: (command, { cwd, env, timeoutMs, stdin, onOutput, signal } = {}) =>
      remote.call(
        'workspace.exec',
        at,
        { command, cwd, env, timeoutMs, stdin: stdin === undefined ? undefined : { part: 0 } },
        {
          parts: stdin === undefined ? undefined : [stdin],
          onEvent: onOutput && ((event) => onOutput(outputOf(event))),
          signal,
        },
      ),
    terminal: ({ cols, rows } = {}) => openTerminal(remote, at, { cols, rows }),
  };
}
