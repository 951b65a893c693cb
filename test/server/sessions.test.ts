import { expect, test, vi } from 'vitest';
import { tempFolder } from '../support/folders.js';
import { bearer, startServer } from './start-server.js';

const dataDir = tempFolder();
const server = await startServer({ dataDir });
const { url, bare, box } = server;

const cookieOf = (reply) => ({ cookie: reply.headers['set-cookie'][0].split(';')[0] });
const signIn = async (key = server.key) => cookieOf(await bare('POST', '/v1/session', bearer(key)));
const statusWith = async (headers) => (await bare('GET', '/v1/apps', headers)).status;

test('the sign-in link works once, and its cookie is out of reach of scripts and other sites', async () => {
  const path = server.signInUrl.slice(url.length);
  expect((await bare('HEAD', path)).headers['set-cookie']).toBeUndefined();
  expect((await bare('GET', `${path}x`)).headers['set-cookie']).toBeUndefined();
  const first = await bare('GET', path);
  expect([first.status, first.headers.location]).toEqual([303, '/']);
  expect(first.headers['set-cookie'][0]).toMatch(/; HttpOnly.*; SameSite=Strict/);
  expect(await statusWith(cookieOf(first))).toBe(200);

  const second = await bare('GET', path);
  expect([second.headers.location, second.headers['set-cookie']]).toEqual(['/?signin=expired', undefined]);
  expect((await bare('GET', path, cookieOf(first))).headers.location).toBe('/');
});

test.each([
  ['POST', { origin: url }, 200],
  ['POST', {}, 403],
  ['POST', { origin: 'null' }, 403],
  ['POST', { origin: 'http://127.0.0.1:1' }, 403],
  ['GET', { 'sec-fetch-site': 'same-origin' }, 200],
  ['GET', { 'sec-fetch-site': 'same-site' }, 403],
  ['GET', { 'sec-fetch-site': 'cross-site' }, 403],
])('a cookie with %s and %j gets %i', async (method, headers, status) => {
  const path = method === 'GET' ? '/v1/apps' : '/v1/gc';
  expect((await bare(method, path, { ...(await signIn()), ...headers })).status).toBe(status);
});

test('a session ends with its key, with time, and when its cookie is changed', async () => {
  const { id, key } = await box.keys.create();
  const { cookie } = await signIn(key);
  expect(cookie).not.toContain(key);
  expect(await statusWith({ cookie })).toBe(200);
  expect(await statusWith({ cookie: cookie.replace('=', '=9') })).toBe(401);

  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 8 * 86_400_000 });
  expect(await statusWith({ cookie }).finally(vi.useRealTimers)).toBe(401);

  await box.keys.revoke(id);
  expect(await statusWith({ cookie })).toBe(401);
});

test('signing out deletes the cookie', async () => {
  const { headers } = await bare('DELETE', '/v1/session', { ...(await signIn()), origin: url });
  expect(headers['set-cookie'][0]).toMatch(/^warmbox_\w+=; Max-Age=0/);
});

test('a session holds on another server of the same store, and on no other', async () => {
  const cookie = await signIn();
  const replica = await startServer({ dataDir, publicUrl: 'https://warmbox.test' });
  expect((await replica.bare('GET', '/v1/apps', cookie)).status).toBe(200);
  expect((await replica.call('POST', '/v1/session')).headers['set-cookie'][0]).toContain('; Secure');
  expect((await (await startServer()).bare('GET', '/v1/apps', cookie)).status).toBe(401);
});
