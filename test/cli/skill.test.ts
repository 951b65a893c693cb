import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { manifest, rawZip } from '../skills/fixtures.js';
import { skillFolder, tempFolder, writeTree } from '../support/folders.js';
import { openCli } from './run-cli.js';

const cli = openCli();

test('a skill is made, checked, published, compared, rolled back, exported and removed', async () => {
  const cwd = tempFolder();
  await cli.ok(['skill', 'init', 'hello'], { cwd });
  expect((await cli.ok(['skill', 'check', 'hello'], { cwd })).stdout).toContain('is ready to publish');
  const first = await cli.json(['skill', 'publish', 'hello'], { cwd });
  writeTree({ 'hello/new.txt': 'a new line\n' }, cwd);
  const second = await cli.json(['skill', 'publish', '-m', 'Add a file'], { cwd: join(cwd, 'hello') });
  expect((await cli.ok(['skill', 'diff', 'hello', first.versionId])).stdout).toMatch(
    /added new.txt[\s\S]*\+a new line/,
  );

  await cli.ok(['skill', 'use', 'hello', first.versionId]);
  const versions = (await cli.ok(['skill', 'versions', 'hello'])).stdout;
  expect(versions).toMatch(new RegExp(` ${second.versionId} .*Add a file\\n\\*${first.versionId} `));
  expect((await cli.ok(['skill', 'list'])).stdout).toContain(`hello  ${first.versionId}`);

  await cli.ok(['skill', 'export', 'hello', second.versionId], { cwd });
  await cli.ok(['skill', 'remove', 'hello']);
  expect(await cli.json(['skill', 'publish', 'hello.zip'], { cwd })).toMatchObject({ ...second, created: true });
});

test('init writes over nothing', async () => {
  const folder = writeTree({ 'SKILL.md': 'mine' });
  expect(await cli.run(['skill', 'init', folder])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('SKILL.md'),
  });
  expect(readFileSync(join(folder, 'SKILL.md'), 'utf8')).toBe('mine');
});

test('check shows the log and exits 1 when a real turn would fail', async () => {
  const folder = skillFolder('needy', { 'entrypoint.sh': 'echo "mode is $MODE"; test "$MODE" = on' });
  const failed = await cli.run(['skill', 'check', folder, '--env', 'MODE=off']);
  expect(failed).toMatchObject({ code: 1, stderr: expect.stringContaining('mode is off') });
  expect(await cli.json(['skill', 'check', folder, '--env', 'MODE=on'])).toMatchObject({ ok: true });
});

test('a draft never runs its entrypoint, and can be checked, published and discarded', async () => {
  const first = await cli.json(['skill', 'publish', skillFolder('drafted', { 'entrypoint.sh': 'touch ran' })]);
  const edit = ['skill', 'edit', 'drafted'];
  expect((await cli.ok([...edit, '--', 'cat > entrypoint.sh; ls'], { input: 'echo second' })).stdout).not.toMatch(
    /ran/,
  );
  expect(await cli.json([...edit, '--check'])).toMatchObject({ ok: true, firstRun: { log: 'second\n' } });
  expect((await cli.json([...edit, '--publish', '--note', 'Edited'])).versionId).not.toBe(first.versionId);
  await cli.ok(edit, { input: 'echo third > entrypoint.sh' });
  await cli.ok([...edit, '--discard']);
  expect((await cli.ok([...edit, '--', 'cat entrypoint.sh'])).stdout).toBe('echo second');
});

test('every command that asks for --zip-encoding takes it', async () => {
  const { data } = rawZip([['SKILL.md', manifest('coded')], [Buffer.from('cafdbedd', 'hex')]]);
  const cwd = writeTree({ 'gbk.zip': data, 'app.yaml': 'id: coded\nskills: [./gbk.zip]\n' });
  for (const args of [
    ['skill', 'check', 'gbk.zip'],
    ['run', '--skill', 'gbk.zip', 'ls skills/coded/数据'],
    ['app', 'save', 'coded', '--skill', 'gbk.zip'],
    ['app', 'save', '-f', 'app.yaml'],
  ]) {
    expect((await cli.run(args, { cwd })).stderr).toContain('--zip-encoding');
    await cli.ok([...args, '--zip-encoding', 'gbk'], { cwd });
  }
});
