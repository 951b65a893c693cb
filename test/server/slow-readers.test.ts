import { once } from 'node:events';
import { request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { eventually, isRunning } from '../contract/context.js';
import { bearer, startServer } from './start-server.js';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

const { url, key, box, remote } = await startServer();
await box.apps.save({ id: 'app' });
const stuck = box.chat('app', 'stuck');
await stuck.exec('truncate -s 2G huge');
const STUCK = `${url}/v1/apps/app/chats/stuck`;

function heldBytes() {
  collectGarbage();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

async function unread(method, path, body) {
  const sent = request(STUCK + path, { method, headers: { ...bearer(key), accept: 'text/event-stream' } });
  const [response] = await once(sent.end(body && JSON.stringify(body)), 'response');
  expect(response.statusCode).toBe(200);
  return () => response.destroy();
}

async function unreadTerminal() {
  const socket = new WebSocket(`${STUCK}/terminal`, { headers: bearer(key) });
  await once(socket, 'message');
  socket.send(Buffer.from('yes flood\n'));
  socket.pause();
  await eventually(() => isRunning(stuck, '^yes.floo[d]')).toBe(true);
  return () => socket.terminate();
}

test.each([
  ["a command's output", () => unread('POST', '/exec', { command: 'yes flood' })],
  ['a download', () => unread('GET', '/file?path=huge')],
  ["a shell message's events", () => unread('POST', '/messages', { message: 'yes flood', shell: true })],
  ['a terminal', unreadTerminal],
])(
  'a client that stops reading %s costs no memory, stops no chat, and leaves nothing running',
  async (_name, begin) => {
    const before = heldBytes();
    const hangUp = await begin();
    // A leak would be hundreds of megabytes by then. A slow machine can only make it look smaller.
    await sleep(1000);
    for (const id of ['stuck', 'other'])
      expect((await remote.chat('app', id).exec('echo alive')).stdout).toBe('alive\n');
    expect(heldBytes() - before).toBeLessThan(40_000_000);
    hangUp();
    await eventually(() => isRunning(stuck, '^yes.floo[d]')).toBe(false);
  },
);

test('a command that does not read its stdin holds the sender back', async () => {
  let sent = 0;
  async function* endless() {
    for (; ; sent += 65_536) yield Buffer.alloc(65_536);
  }
  expect((await remote.chat('app', 'stuck').exec('sleep 1', { stdin: endless() })).exitCode).toBe(0);
  expect(sent).toBeLessThan(100_000_000);
});
