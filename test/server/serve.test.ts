import { expect, test } from 'vitest';
import { serve } from '../../src/server/serve.js';
import { eventually, isRunning } from '../contract/context.js';
import { tempFolder } from '../support/folders.js';
import { bearer, startServer } from './start-server.js';

test('health needs no key, and metrics count turns, steps and time saved', async () => {
  const { remote, bare, call } = await startServer();
  expect((await bare('GET', '/health')).json).toEqual({ status: 'ok' });
  await remote.apps.save({ id: 'app', startupScript: 'sleep 0.05' });
  for (let turn = 0; turn < 3; turn++) await remote.chat('app', 'chat').prepare();
  const { text } = await call('GET', '/metrics');
  expect(text.split('\n')).toEqual(
    expect.arrayContaining([
      'warmbox_turns_total{start="cold"} 1',
      'warmbox_turns_total{start="warm"} 2',
      'warmbox_steps_total{status="ran"} 1',
      'warmbox_steps_total{status="skipped"} 2',
      'warmbox_sandboxes{state="awake"} 1',
      'warmbox_http_requests_total{operation="chat.prepare",status="200"} 3',
    ]),
  );
  expect(Number(/^warmbox_saved_seconds_total (.+)$/m.exec(text)[1])).toBeGreaterThanOrEqual(0.1);
});

test('logs say who did what, and hold no key, token, secret or command', async () => {
  const lines = [];
  const { remote, bare, url, key, signInUrl } = await startServer({ log: { write: (line) => lines.push(line) } });
  await remote.apps.save({ id: 'app', secrets: { A: 'private-1' } });
  const chat = remote.chat('app', 'two\nlines');
  await chat.prepare({ secrets: { B: 'private-2' } });
  await chat.exec('echo private-3 > file');
  const link = await chat.files.url('file');
  await bare('GET', link.slice(url.length));
  await bare('GET', `${link.slice(url.length)}/astray`);
  const [cookie] = (await bare('GET', signInUrl.slice(url.length))).headers['set-cookie'][0].split(';');
  await bare('GET', '/v1/apps', { cookie });
  await bare('GET', '/v1/apps?key=private-4', bearer('private-5'));

  const [{ id: keyId }] = await remote.keys.list();
  const entries = lines.map((line) => JSON.parse(line));
  expect(entries).toContainEqual(
    expect.objectContaining({ operation: 'workspace.exec', chat: 'two\nlines', keyId, status: 200 }),
  );
  expect(entries).toContainEqual(
    expect.objectContaining({ operation: 'apps.list', status: 401, code: 'UNAUTHORIZED' }),
  );
  for (const secret of ['private-', key, link.split('/').at(-2), signInUrl.split('=')[1], cookie.split('=')[1]]) {
    expect(lines.join('')).not.toContain(secret);
  }
});

test('an app keeps one spare unless it says otherwise', async () => {
  const { remote } = await startServer({ spares: undefined });
  await remote.apps.save({ id: 'app' });
  expect((await remote.apps.warm('app')).spares).toEqual({ ready: 1, wanted: 1 });
});

test('a shutdown lets a running command finish, takes no more, and does not wait for terminals', async () => {
  const { remote, box, close } = await startServer({ drainSeconds: 600 });
  await remote.apps.save({ id: 'app' });
  const chat = remote.chat('app', 'chat');
  const terminal = await chat.terminal();
  const running = chat.exec('touch began; until [ -e go ]; do sleep 0.02; done; echo finished');
  await eventually(async () => (await chat.exec('test -e began')).exitCode).toBe(0);

  const closed = close();
  await expect(remote.info()).rejects.toMatchObject({ code: 'SERVER_UNAVAILABLE' });
  await box.chat('app', 'chat').files.write('go', '');
  expect((await running).stdout).toBe('finished\n');
  await closed;
  expect(await terminal.exited).toBe(129);
});

test('a shutdown gives up on a command after drainSeconds', async () => {
  const { remote, close } = await startServer({ drainSeconds: 0.1 });
  await remote.apps.save({ id: 'app' });
  const chat = remote.chat('app', 'chat');
  const running = chat.exec('sleep 999').catch((error) => error.code);
  await eventually(() => isRunning(chat, '^sleep.99[9]')).toBe(true);
  await close();
  expect(await running).toBe('SERVER_UNAVAILABLE');
});

test('a start that fails says why, and does not use up the first key', async () => {
  const port = Number(new URL((await startServer()).url).port);
  const dataDir = tempFolder();
  await expect(serve({ dataDir, port, log: false })).rejects.toMatchObject({ code: 'IN_USE' });
  await expect(serve({ dataDir, publicUrl: 'warmbox.test' })).rejects.toThrow(/publicUrl: must be a URL/);
  expect((await startServer({ dataDir })).firstKey).toEqual(expect.any(String));
});
