import { join } from 'node:path';
import { expect, test } from 'vitest';
import { skillFolder, writeTree } from '../support/folders.js';
import { openCli, statuses } from './run-cli.js';

const cli = openCli();

test('setup runs again only for an edited script, a new version or Clear Chat', async () => {
  const skill = skillFolder('tool', { 'entrypoint.sh': 'echo one' });
  const turn = async () => statuses(await cli.json(['run', '--app', 'walk', '--chat', 'c', '--', 'true']));
  await cli.ok(['app', 'save', 'walk', '--startup', 'echo a', '--skill', skill]);
  expect(await turn()).toEqual(['ran', 'ran']);
  expect(await turn()).toEqual(['skipped', 'skipped']);

  const saved = await cli.ok(['app', 'save', 'walk', '--startup', 'echo b', '--skill', 'tool']);
  expect(saved.stdout).toMatch(/startup script: will run.*\n.*tool entrypoint: skipped/);
  expect(await turn()).toEqual(['ran', 'skipped']);

  const { versionId } = await cli.json(['skill', 'publish', writeTree({ 'entrypoint.sh': 'echo two' }, skill)]);
  expect(await turn()).toEqual(['skipped', 'ran']);
  expect(await cli.json(['chat', 'state', 'c', '--app', 'walk'])).toMatchObject({ skillEntrypoints: [versionId] });
  expect((await cli.ok(['chat', 'logs', 'c', '--app', 'walk'])).stdout).toMatch(
    /│ a\n[\s\S]*│ one\n[\s\S]*│ b\n[\s\S]*│ two\n/,
  );

  await cli.ok(['chat', 'clear', 'c', '--app', 'walk']);
  expect(await turn()).toEqual(['ran', 'ran']);
});

test("a file's skills are found from its folder, and its secrets in the environment", async () => {
  const yaml = 'id: filed\nskills: [skills/near]\nsecrets: [TOKEN]\n';
  const file = join(writeTree({ 'app.yaml': yaml, 'skills/near/SKILL.md': '# Near' }), 'app.yaml');
  const env = { TOKEN: 'hunter2-hunter2' };

  await cli.ok(['app', 'save', '-f', file, '--dry-run'], { env });
  expect((await cli.run(['app', 'show', 'filed'])).code).toBe(1);
  expect((await cli.run(['skill', 'versions', 'near'])).code).toBe(1);

  expect(await cli.json(['app', 'save', '-f', file], { env })).toMatchObject({ skills: ['near'] });
  expect((await cli.ok(['run', '--app', 'filed', '--', 'echo ${#TOKEN}; ls skills'])).stdout).toBe('15\nnear\n');
  expect(await cli.json(['app', 'save', 'filed', '--limit', 'memoryMb=512', '--allow', 'example.com'])).toMatchObject({
    secretNames: ['TOKEN'],
    limits: { memoryMb: 512 },
    network: { allow: ['example.com'] },
  });
});

test('an app that is refused publishes none of its skills', async () => {
  const { code, stderr } = await cli.run(['app', 'save', 'bad', '--skill', skillFolder('early'), '--skill', 'absent']);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('absent') });
  expect((await cli.run(['skill', 'versions', 'early'])).code).toBe(1);
});

test('show tells what a new chat will cost, before and after warm', async () => {
  await cli.ok(['app', 'save', 'quick', '--startup', 'touch made', '--snapshot']);
  expect((await cli.ok(['app', 'show', 'quick'])).stdout).toMatch(/A new chat +starts cold.*\n +\w+/);
  await cli.ok(['app', 'warm', 'quick']);
  expect((await cli.ok(['app', 'show', 'quick'])).stdout).toMatch(/A new chat +starts from the snapshot/);
  expect((await cli.json(['run', '--app', 'quick', '--', 'test -f made'])).report.start).toBe('snapshot');
  await cli.ok(['app', 'remove', 'quick']);
  expect((await cli.ok(['app', 'list'])).stdout).not.toContain('quick');
});

test('warm exits 1 with the log of a step that fails', async () => {
  await cli.ok(['app', 'save', 'broken', '--startup', 'echo no luck; false', '--snapshot']);
  expect(await cli.run(['app', 'warm', 'broken'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('no luck'),
  });
});

test('the example file is a valid app', async () => {
  const { steps } = await cli.json(['app', 'save', '-f', 'examples/app.yaml', '--dry-run']);
  expect(steps).toMatchObject([{ kind: 'startup' }, { skill: 'csv-report' }]);
});
