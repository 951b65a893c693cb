import { randomBytes } from 'node:crypto';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { manifest, rawZip, sh } from '../skills/fixtures.js';
import { skillFolder, tempFolder, writeTree } from '../support/folders.js';
import { failureOf, newChat, unique } from './context.js';

const skill = ['SKILL.md', manifest('same')];
const files = { 'entrypoint.sh': 'true\n', 'docs/数据.txt': 'x' };
const gbkName = Buffer.concat([Buffer.from('docs/'), Buffer.from('cafdbedd', 'hex'), Buffer.from('.txt')]);
const entries = [skill, ...Object.entries(files)];

function packed(command, fileName) {
  const parent = join(skillFolder('same', files), '..');
  sh(`${command} ${fileName} same`, parent);
  return join(parent, fileName);
}

const sameSkill = [
  ['a zip by its path', () => packed('zip -qr', 'a.zip')],
  ['a tar.gz by its path', () => packed('tar czf', 'a.tar.gz')],
  ['a Blob', () => ({ fileName: '上传.skill', data: new Blob([readFileSync(packed('zip -qr', 'a.zip'))]) })],
  [
    'a Mac zip',
    () => rawZip([...entries.map(([path, data]) => [`w/${path}`, data]), ['__MACOSX/._w'], ['w/.DS_Store']]),
  ],
  ['a Windows zip', () => rawZip(entries.map(([path, data]) => [path.replace('/', '\\'), data]))],
  ['a GBK zip, with its encoding', () => rawZip([...entries.slice(0, 2), [gbkName, 'x']]), { zipEncoding: 'gbk' }],
];

function withLink(target) {
  const folder = skillFolder('linked');
  symlinkSync(target, join(folder, 'shortcut'));
  return folder;
}

const refused = [
  ['a GBK zip', () => rawZip([skill, [gbkName, 'x']]), 'INVALID_PACKAGE', /--zip-encoding/],
  ['a path that leaves', () => rawZip([skill, ['../out', 'x']]), 'INVALID_PACKAGE', /\.\.\/out/],
  ['a link that leaves', () => withLink('../outside'), 'INVALID_PACKAGE', /shortcut/],
  [
    'a cut zip',
    () => ({ fileName: 'cut.zip', data: rawZip(entries).data.subarray(0, 90) }),
    'INVALID_PACKAGE',
    /cut\.zip/,
  ],
  ['an empty upload', () => ({ fileName: 'none.zip', data: new Uint8Array() }), 'INVALID_PACKAGE', /none\.zip/],
  ['a zip of zeros', () => rawZip([skill, ['zeros', Buffer.alloc(20_000_000)]]), 'LIMIT_EXCEEDED', /limit/],
  ['a folder past the limit', () => skillFolder('big', { noise: randomBytes(20_000_000) }), 'LIMIT_EXCEEDED', /limit/],
];

export function packageContract(context) {
  test.each(sameSkill)('%s is the same version as its folder', async (_name, source, options) => {
    const { versionId } = await context.box.skills.publish(skillFolder('same', files));
    expect(await context.box.skills.publish(source(), options)).toMatchObject({
      name: 'same',
      versionId,
      created: false,
    });
  });

  test.each(refused)('%s is refused, and nothing is stored', async (_name, source, code, message) => {
    const before = await context.box.skills.list();
    const error = await failureOf(() => context.box.skills.publish(source()));
    expect([error.code, error.message]).toEqual([code, expect.stringMatching(message)]);
    expect(await context.box.skills.list()).toEqual(before);
  });

  test('a folder keeps its odd files, links and scripts, and warns of what it leaves out', async () => {
    const folder = skillFolder(unique('odd'), {
      'pkg/__init__.py': '',
      '.hidden': 'x',
      'run.sh': '#!/bin/sh\r\necho ran\r\n',
      'requirements.txt': 'requests',
      '.env': 'KEY=private',
      'node_modules/a/index.js': '',
    });
    symlinkSync('run.sh', join(folder, 'alias'));
    const { name, warnings } = await context.box.skills.publish(folder);
    expect(warnings.join('\n')).toMatch(/\.env/);
    expect(warnings.filter((warning) => warning.includes('entrypoint.sh'))).toHaveLength(1);
    expect((await context.box.skills.versions(name))[0].fileCount).toBe(6);

    const chat = await newChat(context.box, { skills: [name] });
    const { stdout } = await chat.exec(`cd skills/${name}; ./alias; ls -d .hidden pkg/__init__.py .env node_modules`);
    expect(stdout).toBe('ran\n.hidden\npkg/__init__.py\n');
  });

  test('a bundle is named after its folder, and lists each skill', async () => {
    const tree = { 'skills/one/SKILL.md': manifest('one'), 'skills/two/SKILL.md': `\uFEFF${manifest('二')}` };
    const { name } = await context.box.skills.publish(writeTree(tree, join(tempFolder(), 'tool kit')));
    expect(name).toBe('tool kit');
    expect((await context.box.skills.versions(name))[0].skills.map((entry) => entry.name)).toEqual(['one', '二']);
  });
}
