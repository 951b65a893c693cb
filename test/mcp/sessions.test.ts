import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { createMcpEndpoint } from '../../src/mcp/http.js';
import { openSession } from '../../src/mcp/session.js';
import { openBox } from '../support/box.js';
import { skillFolder } from '../support/folders.js';

let box;

beforeAll(async () => {
  box = await openBox();
  await box.skills.publish(skillFolder('first'));
  await box.apps.save({ id: 'app', skills: ['first'] });
});

function endpointWith(limits) {
  const endpoint = createMcpEndpoint(box, limits);
  onTestFinished(() => endpoint.close());
  return endpoint;
}

async function connect(endpoint, given = {}) {
  const target = { app: 'app', keyId: 'key', ...given };
  const fetch = (url, init) => endpoint.handle(new Request(url, init), { ...target });
  const transport = new StreamableHTTPClientTransport(new URL('http://127.0.0.1/mcp'), { fetch });
  const client = new Client({ name: 'test', version: '1' });
  onTestFinished(() => client.close());
  await client.connect(transport);
  return { client, transport, target };
}

async function inMemory(target, setupWaitMs) {
  const session = await openSession(box, target, { setupWaitMs });
  onTestFinished(() => session.close());
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: 'test', version: '1' });
  await session.server.connect(far);
  await client.connect(near);
  return client;
}

async function run(client, command, options) {
  const { content } = await client.callTool({ name: 'sandbox_shell', arguments: { command } }, undefined, options);
  return content.map(({ text }) => text);
}

test('the instructions list the skills, and a later change comes once, with a result', async () => {
  await box.apps.save({ id: 'changing', skills: ['first'] });
  const client = await inMemory({ app: 'changing' }, 50_000);
  expect(client.getInstructions()).toContain('<name>first</name>');
  expect(await run(client, 'echo 1')).toEqual(['1\n']);

  await box.skills.publish(skillFolder('second', { 'entrypoint.sh': 'echo "broke $RANDOM"; exit 1' }));
  await box.apps.save({ id: 'changing', skills: ['first', 'second'] });
  expect(await run(client, 'echo 2')).toEqual(['2\n', expect.stringMatching(/<name>second<.*broke/s)]);
  expect(await run(client, 'echo 3')).toEqual(['3\n']);
});

test('a slow setup does not hold up the connection, and the first result lists the skills', async () => {
  await box.apps.save({ id: 'slow', startupScript: 'sleep 0.5; echo ready > state', skills: ['first'] });
  const client = await inMemory({ app: 'slow' }, 0);
  expect(client.getInstructions()).toContain('still being set up');
  expect(await run(client, 'cat state')).toEqual(['ready\n', expect.stringContaining('<name>first</name>')]);
});

test('an unknown app is refused at the start', async () => {
  await expect(openSession(box, { app: 'absent' })).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

test.each([{ keyId: 'other' }, { app: 'other' }, { chat: 'other' }])('a session is not found by %o', async (other) => {
  const { client, target } = await connect(endpointWith());
  const own = { ...target };
  Object.assign(target, other);
  await expect(client.ping()).rejects.toMatchObject({ code: 404 });
  Object.assign(target, { chat: undefined }, own);
  expect(await client.ping()).toEqual({});
});

test("past a key's share its least recently used session ends, and no other key's", async () => {
  const endpoint = endpointWith({ sessionsPerKey: 2 });
  const other = await connect(endpoint, { keyId: 'other' });
  const [first, second] = [await connect(endpoint), await connect(endpoint)];
  await first.client.ping();
  await connect(endpoint);
  await expect(second.client.ping()).rejects.toMatchObject({ code: 404 });
  expect([await first.client.ping(), await other.client.ping()]).toEqual([{}, {}]);
});

test('a busy session never gives way, and cancelling its call ends the command', async () => {
  const endpoint = endpointWith({ sessions: 1 });
  const { client } = await connect(endpoint, { chat: 'busy' });
  const alive = async () => (await box.chat('app', 'busy').exec('kill -0 "$(<pid)"')).exitCode === 0;
  const controller = new AbortController();
  const call = run(client, 'echo $$ > pid; exec sleep 999', { signal: controller.signal }).catch(() => 'cancelled');
  await vi.waitUntil(alive, 20_000);
  await expect(connect(endpoint)).rejects.toMatchObject({ code: 429 });
  controller.abort();
  expect(await call).toBe('cancelled');
  await vi.waitUntil(async () => !(await alive()), 20_000);
});

test('the chat of a session that ends is kept only if it was used', async () => {
  await box.apps.save({ id: 'ending' });
  const endpoint = endpointWith();
  const [used, unused] = [await connect(endpoint, { app: 'ending' }), await connect(endpoint, { app: 'ending' })];
  await run(used.client, 'echo kept > file');
  await used.transport.terminateSession();
  await unused.transport.terminateSession();
  const { items } = await box.chats.list({ app: 'ending' });
  expect(items).toHaveLength(1);
  expect(await box.chat('ending', items[0].id).files.readText('file')).toBe('kept\n');
});

test.each(['{', '{"jsonrpc":"2.0","id":1,"method":"tools/list"}'])('%s with no session is refused', async (body) => {
  const request = new Request('http://127.0.0.1/mcp', { method: 'POST', body });
  expect((await endpointWith().handle(request, { app: 'app', keyId: 'key' })).status).toBe(400);
});
