import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { manifest, rawZip, sh } from '../skills/fixtures.js';
import { skillFolder, tempFolder, writeTree } from '../support/folders.js';
import { failureOf } from './context.js';

const files = { 'entrypoint.sh': 'true\n', 'docs/数据.txt': 'x' };

function packed(command, fileName) {
  const parent = join(skillFolder('same', files), '..');
  sh(`${command} ${fileName} same`, parent);
  return join(parent, fileName);
}

const sameSkill = [
  ['a zip by its path', () => packed('zip -qr', 'a.zip')],
  ['a tar.gz by its path', () => packed('tar czf', 'a.tar.gz')],
  ['a Blob', () => ({ fileName: '上传.skill', data: new Blob([readFileSync(packed('zip -qr', 'a.zip'))]) })],
];

export function packageContract(context) {
  test.each(sameSkill)('%s is the same version as its folder', async (_name, source) => {
    const { versionId } = await context.box.skills.publish(skillFolder('same', files));
    expect(await context.box.skills.publish(source())).toMatchObject({
      name: 'same',
      versionId,
      created: false,
    });
  });

  test.each([
    [
      'a zip of zeros',
      () =>
        rawZip([
          ['SKILL.md', manifest('big')],
          ['zeros', Buffer.alloc(20_000_000)],
        ]),
    ],
    ['a folder', () => skillFolder('big', { noise: randomBytes(20_000_000) })],
  ])('%s past a configured limit is refused, and nothing is stored', async (_name, source) => {
    const before = await context.box.skills.list();
    const error = await failureOf(() => context.box.skills.publish(source()));
    expect([error.code, error.message]).toEqual(['LIMIT_EXCEEDED', expect.stringContaining('limit')]);
    expect(await context.box.skills.list()).toEqual(before);
  });

  test('a bundle is named after its folder, and lists each skill', async () => {
    const tree = { 'skills/one/SKILL.md': manifest('one'), 'skills/two/SKILL.md': `\uFEFF${manifest('二')}` };
    const { name } = await context.box.skills.publish(writeTree(tree, join(tempFolder(), 'tool kit')));
    expect(name).toBe('tool kit');
    expect((await context.box.skills.versions(name))[0].skills.map((entry) => entry.name)).toEqual(['one', '二']);
  });
}
