import { join } from 'node:path';
import { expect, test } from 'vitest';
import { skillFolder, tempFolder, writeTree } from '../support/folders.js';
import { openCli, statuses } from './run-cli.js';

const local = openCli();

async function serve(...flags) {
  const server = local.begin(['serve', '--port', '0', '--quiet', '--spares', '0', '--json', ...flags]);
  await server.printed('signInUrl');
  return { ...server, ...JSON.parse(server.text('stdout')) };
}

const server = await serve('--model-url', 'http://127.0.0.1:9/v1', '--model', 'tiny');
const remote = openCli({ WARMBOX_URL: server.url, WARMBOX_API_KEY: server.firstKey });

test('commands work against a server', async () => {
  const skill = skillFolder('far', { 'entrypoint.sh': 'echo installed' });
  const args = ['run', '--chat', 'c', '--skill', skill, '--', 'cat; exit 4'];
  const input = Buffer.from([0, 255, 10, 128]);
  const first = await remote.run(args, { input });
  expect(first).toMatchObject({ code: 4, bytes: input, stderr: expect.stringContaining('far entrypoint: ran') });
  expect(JSON.parse((await remote.run(['--json', ...args])).stdout).report.start).toBe('warm');
  expect((await remote.ok(['run', '--', 'echo done'], { input: 'open' })).stdout).toBe('done\n');

  await remote.ok(['chat', 'cp', writeTree({ 'a/b.txt': 'there' }), 'c:copied']);
  expect((await remote.ok(['chat', 'cp', 'c:copied/a/b.txt', '-'])).stdout).toBe('there');
  const shell = remote.onTerminal('warmbox chat shell c');
  await shell.printed(/workspace.*[#$] /);
  shell.child.stdin.write('exit 6\r');
  expect((await shell.ended).code).toBe(6);
});

test("a command with a driver of its own still reaches the server's running sandbox", async () => {
  await local.ok(['app', 'save', 'shared', '--startup', 'sleep 999 &']);
  const args = ['run', '--app', 'shared', '--chat', 'c', '--', 'grep -l ^sleep /proc/*/comm'];
  expect(statuses(await remote.json(args))).toEqual(['ran']);
  expect((await local.json(['--driver', 'local', ...args])).report).toMatchObject({
    start: 'warm',
    steps: [{ status: 'skipped' }],
  });
});

test('beside a server, a new chat takes its spare and stays awake', async () => {
  await local.ok(['app', 'save', 'spared', '--startup', 'true', '--spares', '1']);
  await local.ok(['app', 'warm', 'spared']);
  expect((await local.json(['run', '--app', 'spared', '--chat', 'c', '--', 'true'])).report.start).toBe('spare');
  expect((await remote.json(['chat', 'list', '--app', 'spared'])).items).toMatchObject([{ status: 'awake' }]);
});

test('a command says that it ended a flood from an earlier one', async () => {
  const run = (command) => remote.ok(['run', '--chat', 'flooded', '--limit', 'processes=64', '--', command]);
  await run(`perl -e 'close STDOUT; close STDERR; $first = $$; fork for 1..8; sleep($$ == $first ? 1 : 999)'`);
  expect(await run('echo a | cat')).toMatchObject({
    stdout: 'a\n',
    stderr: expect.stringMatching(/^! .*process limit/),
  });
});

test('two commands and a server run a step once between them', async () => {
  await local.ok(['app', 'save', 'once', '--startup', 'echo ran >> runs; sleep 0.2']);
  const args = ['run', '--app', 'once', '--chat', 'c', '--', 'cat runs'];
  const embedded = ['--driver', 'local', ...args];
  const results = await Promise.all([local.ok(embedded), local.ok(embedded), remote.ok(args)]);
  expect(results.map(({ stdout }) => stdout)).toEqual(['ran\n', 'ran\n', 'ran\n']);
});

test('a key works until it is revoked', async () => {
  const { id, key } = await local.json(['key', 'create', '--name', 'short-lived']);
  const list = () => remote.run(['app', 'list', '--json'], { env: { WARMBOX_API_KEY: key } });
  expect((await list()).code).toBe(0);
  await remote.ok(['key', 'revoke', id]);
  expect(JSON.parse((await list()).stdout).error.code).toBe('UNAUTHORIZED');
  expect((await local.ok(['key', 'list'])).stdout).toMatch(/revoked +short-lived/);
});

test('a backup made while serving restores into a new data folder', async () => {
  await remote.ok(['app', 'save', 'backed-up', '--skill', skillFolder('kept')]);
  const file = join(tempFolder(), 'backup');
  await local.ok(['backup', file]);
  const restored = openCli();
  await restored.ok(['restore', file]);
  expect(await restored.json(['app', 'show', 'backed-up'])).toMatchObject({ skills: ['kept'] });
});

test('the model flags reach the server, and its link signs in', async () => {
  const info = await fetch(`${server.url}/v1/info`, { headers: { authorization: `Bearer ${server.firstKey}` } });
  expect(await info.json()).toMatchObject({ model: 'tiny' });
  expect((await fetch(server.signInUrl, { redirect: 'manual' })).headers.get('set-cookie')).toContain('HttpOnly');
});

test('SIGTERM lets a running command finish, and the next start shows no key', async () => {
  const command = remote.begin(['run', '--chat', 'last', '--', 'echo started; sleep 1; echo finished']);
  await command.printed('started');
  server.child.kill('SIGTERM');
  expect(await command.ended).toMatchObject({ code: 0, stdout: 'started\nfinished\n' });
  expect((await server.ended).code).toBe(0);
  expect((await serve()).firstKey).toBeUndefined();
});

test('doctor finds that sandboxes can run here', async () => {
  expect((await local.ok(['doctor'])).stdout).toMatch(/^✓ [\s\S]*Sandboxes can run here/);
});
