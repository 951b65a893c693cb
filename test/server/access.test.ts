import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { routes } from '../../src/api/operations/routes.js';
import { connect } from '../../src/client/connect.js';
import { tempFolder } from '../support/folders.js';
import { bearer, startServer } from './start-server.js';

const { box, url, key, call, bare } = await startServer();
await box.apps.save({ id: 'mine' });
await box.apps.save({ id: 'theirs' });
await box.skills.create('report');
await box.chat('theirs', 'chat').files.write('secret', 'theirs');
const { key: appKey } = await box.keys.create({ app: 'mine' });
const revoked = await box.keys.create();
await bare('GET', '/v1/info', bearer(revoked.key));
await box.keys.revoke(revoked.id);

const everyRoute = [
  ...Object.values(routes).flatMap(({ method, paths }) => paths.map((path) => `${method} ${path}`)),
  ...['GET', 'POST', 'DELETE'].map((method) => `${method} /v1/apps/{app}/mcp`),
  'GET /metrics',
];
// Written out, so that a change to the table cannot open a route unnoticed.
const needNoKey = ['GET /health', 'DELETE /v1/session', 'GET /v1/links/{token}/{fileName}'];
const takeAnyKey = ['GET /v1/info', 'GET /v1/chats'];
const guarded = everyRoute.filter((route) => !needNoKey.includes(route));
const upgrade = { connection: 'upgrade', upgrade: 'websocket', 'sec-websocket-version': '13' };

async function visit(route, headers, app = 'theirs') {
  const [method, template] = route.split(' ');
  const values = { app, chat: 'chat', skill: 'report', key: revoked.id };
  const path = template.replace(/\{(\w+)\}/g, (_, name) => values[name] ?? 'x');
  const { status, code } = await bare(method, path, { ...headers, ...(path.endsWith('/terminal') && upgrade) });
  return `${status} ${code}`;
}

describe.each(guarded)('%s', (route) => {
  test('refuses no key, a wrong key and a revoked key', async () => {
    for (const headers of [{}, bearer(`${key}x`), bearer(revoked.key)]) {
      expect(await visit(route, headers)).toBe('401 UNAUTHORIZED');
    }
  });

  test("gives an app's key only that app's chats", async () => {
    const isOwn = /\{chat\}|\/mcp$/.test(route);
    if (!takeAnyKey.includes(route)) expect(await visit(route, bearer(appKey))).toBe('403 FORBIDDEN');
    const atOwnApp = await visit(route, bearer(appKey), 'mine');
    if (isOwn || takeAnyKey.includes(route)) expect(atOwnApp).not.toMatch(/^(401|403|500)/);
    else expect(atOwnApp).toBe('403 FORBIDDEN');
  });
});

test('the walk covers the whole OpenAPI document, and changed nothing', async () => {
  const { paths } = (await bare('GET', '/openapi.json')).json;
  const documented = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );
  expect(everyRoute).toEqual(expect.arrayContaining(documented));
  expect((await call('GET', '/v1/apps/theirs/chats/chat/file?path=secret')).text).toBe('theirs');
  expect((await box.skills.list()).map((skill) => skill.name)).toEqual(['report']);
});

test("an app's key lists only its own chats", async () => {
  const widget = await connect({ url, apiKey: `${appKey}\n` });
  await widget.chat('mine', 'listed').prepare();
  expect(new Set((await widget.chats.list()).items.map((chat) => chat.app))).toEqual(new Set(['mine']));
  await expect(widget.chats.list({ app: 'theirs' })).rejects.toMatchObject({ code: 'FORBIDDEN' });
  await expect(widget.chat('theirs', 'chat').terminal()).rejects.toMatchObject({ code: 'FORBIDDEN' });
  await widget.close();
});

test.each(['mine/chats/../../theirs', 'mine/chats/%2e%2e/%2e%2e/theirs', 'mine%2F..%2Ftheirs', '%74heirs'])(
  'the path %s does not lead to another app',
  async (path) => {
    const { status } = await bare('GET', `/v1/apps/${path}/chats/chat/file?path=secret`, bearer(appKey));
    expect([403, 404]).toContain(status);
  },
);

test('the first key is made once, and again only when no admin key is left', async () => {
  const dataDir = tempFolder();
  const first = await startServer({ dataDir });
  expect(first.firstKey).toEqual(expect.any(String));
  await first.close();
  const second = await startServer({ dataDir });
  expect(second.firstKey).toBeUndefined();
  for (const { id } of await second.box.keys.list()) await second.box.keys.revoke(id);
  await second.close();
  expect((await startServer({ dataDir })).firstKey).toEqual(expect.any(String));
});

test("revoking a key closes that key's terminals", async () => {
  const { id, key: apiKey } = await box.keys.create({ app: 'mine' });
  const widget = await connect({ url, apiKey });
  const chat = widget.chat('mine', 'typing');
  await chat.prepare();
  vi.useFakeTimers({ toFake: ['setInterval'] });
  onTestFinished(vi.useRealTimers);
  const terminal = await chat.terminal();
  await box.keys.revoke(id);
  vi.advanceTimersByTime(15_000);
  expect(await terminal.exited).toBe(129);
  await widget.close();
});
