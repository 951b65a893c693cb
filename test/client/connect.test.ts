import { once } from 'node:events';
import { createServer } from 'node:http';
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { SHUTTING_DOWN } from '../../src/api/errors.js';
import { connect } from '../../src/client/connect.js';

async function connectTo(handler, path = '') {
  const server = createServer(handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const box = await connect({ url: `http://127.0.0.1:${server.address().port}${path}`, apiKey: 'key' });
  onTestFinished(async () => {
    await box.close();
    server.close().closeAllConnections();
  });
  return { box, server };
}

test('calls share one connection, under the path of the URL', async () => {
  const seen = new Set();
  const { box } = await connectTo((request, response) => {
    seen.add(`${request.socket.remotePort} ${request.url}`);
    response.end(request.headers.accept ? 'event: result\ndata: {}\n\n' : '{}');
  }, '/behind/proxy/');
  for (const onEvent of [undefined, () => {}, undefined, () => {}]) await box.chat('a', 'b').prepare({ onEvent });
  expect([...seen]).toEqual([expect.stringMatching(/ \/behind\/proxy\/v1\/apps\/a\/chats\/b\/prepare$/)]);
});

const cutOff = (response) => response.write('event: output\ndata: {}\n\n', () => response.destroy());

test.each([
  ["a proxy's error page", (response) => response.writeHead(502).end('<h1>Bad gateway</h1>')],
  ["another program's page", (response) => response.end('<html>')],
  ['a dropped connection', (response) => response.destroy()],
  ['a reply that is cut off', cutOff],
])('%s is SERVER_UNAVAILABLE', async (_name, answer) => {
  const { box } = await connectTo((_, response) => answer(response));
  const chat = box.chat('a', 'b');
  const unavailable = { code: 'SERVER_UNAVAILABLE', message: expect.stringContaining('http://127.0.0.1') };
  await expect(chat.exec('true')).rejects.toMatchObject(unavailable);
  await expect(chat.exec('true', { onOutput() {} })).rejects.toMatchObject(unavailable);
  await expect(chat.terminal()).rejects.toMatchObject(unavailable);
});

test('a download that is cut off is an error, not a short file', async () => {
  const { box } = await connectTo((_, response) => cutOff(response));
  await expect(box.chat('a', 'b').files.read('file')).rejects.toMatchObject({ code: 'SERVER_UNAVAILABLE' });
});

test('close ends calls in flight and refuses new ones', async () => {
  const { box, server } = await connectTo(() => {});
  const waiting = box.info().catch((error) => error.code);
  await once(server, 'request');
  await box.close();
  expect(await waiting).toBe('CANCELLED');
  await expect(box.info()).rejects.toThrow(/closed/);
});

test('a URL without a scheme, and a key with a line break inside, are refused by name', async () => {
  await expect(connect({ url: 'localhost:7070' })).rejects.toThrow(/not a server's URL/);
  await expect(connect({ url: 'http://localhost', apiKey: 'a\nb' })).rejects.toThrow(/API key/);
});

test('the Node client loads nothing of the server, the store or zod', async () => {
  const options = { bundle: true, write: false, metafile: true, platform: 'node', packages: 'external', format: 'esm' };
  const { inputs } = (await build({ entryPoints: ['src/client/connect.ts'], ...options })).metafile;
  const loaded = new Set(['src/client/connect.ts']);
  for (const file of loaded) {
    for (const { path, kind } of inputs[file]?.imports ?? []) if (kind === 'import-statement') loaded.add(path);
  }
  expect(loaded).toContain('src/client/remote.ts');
  expect([...loaded].filter((path) => !/^(src\/(client|api)\/|node:|\..*\.js$)/.test(path))).toEqual([]);
});

test('a connection that closes as it is used again costs no turn, but a command is never sent twice', async () => {
  const used = new WeakSet();
  const seen = [];
  const { box } = await connectTo((request, response) => {
    seen.push(request.url.split('/').at(-1));
    if (used.has(request.socket)) return request.socket.resetAndDestroy();
    used.add(request.socket);
    response.end('{}');
  });
  const chat = box.chat('a', 'b');
  await chat.prepare();
  await chat.prepare();
  await expect(chat.exec('once')).rejects.toMatchObject({ code: 'SERVER_UNAVAILABLE' });
  expect(seen).toEqual(['prepare', 'prepare', 'prepare', 'exec']);
});

test('a call that a stopping replica turns away is made again on a new connection', async () => {
  let calls = 0;
  const { box } = await connectTo((_request, response) => {
    if (++calls > 1) return response.end('{"exitCode":0}');
    const error = { code: 'SERVER_UNAVAILABLE', message: SHUTTING_DOWN };
    response.writeHead(503, { connection: 'close' }).end(JSON.stringify({ error }));
  });
  expect(await box.chat('a', 'b').exec('true')).toEqual({ exitCode: 0 });
});
