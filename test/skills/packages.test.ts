import { randomBytes } from 'node:crypto';
import { chmodSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { toUpload } from '../../src/skills/upload.js';
import { skillFolder, tempFolder, writeTree } from '../support/folders.js';
import { manifest, openLibrary, rawTar, rawZip, sh, tarLink, zipLink } from './fixtures.js';

const { library, filesOf, versionOf, expectRefused } = await openLibrary();
const pathsOf = async (published) => Object.keys(await filesOf(published));
const skill = ['SKILL.md', manifest('report')];

describe('one version, however it comes', () => {
  test('a folder, zip, .skill, tar, tar.gz, bytes, an upload and an export agree', async () => {
    const large = randomBytes(1_200_000);
    const long = `${'deep/'.repeat(40)}数据.txt`;
    const folder = skillFolder('same', { 'entrypoint.sh': 'true\n', tool: 'x', 'large.bin': large, [long]: 'é' });
    chmodSync(join(folder, 'tool'), 0o755);
    symlinkSync('tool', join(folder, 'alias'));
    sh('mkdir output; ln tool twin; zip -qry ../flat.skill .; tar cf ../flat.tar .', folder);
    sh('zip -qry a.zip same; tar czf b.tar.gz same; tar --format=pax -czf c.tgz same', join(folder, '..'));
    const first = await library.publish(folder);
    const archives = ['flat.skill', 'flat.tar', 'a.zip', 'b.tar.gz', 'c.tgz'].map((name) => join(folder, '..', name));
    const blob = { fileName: 'x', data: new Blob([readFileSync(archives[2])]) };
    const exported = { fileName: 'other.zip', data: await library.export('same') };
    for (const source of [...archives, blob, exported, await toUpload(folder), await toUpload(archives[3])]) {
      expect(await library.publish(source)).toEqual({ ...first, created: false });
    }
    const files = await filesOf(first);
    expect(files['large.bin'].data.equals(large)).toBe(true);
    expect(files).toMatchObject({ tool: { mode: 0o755 }, alias: { target: 'tool' }, output: { type: 'directory' } });
  });

  test('a package too large for memory is the same from a folder and a tar.gz, and is stored once', async () => {
    const { library, count } = await openLibrary();
    const parts = [1, 2, 3].map((part) => [`part${part}`, Buffer.alloc(7_000_000, `part ${part}`)]);
    const folder = skillFolder('big', Object.fromEntries(parts));
    sh('tar c . | gzip -1 > ../big.tgz', folder);
    const first = await library.publish(folder);
    expect(await library.publish(join(folder, '../big.tgz'))).toEqual({ ...first, created: false });
    expect(await count('blobs')).toBe(1);
  });

  test('the id depends on the name, paths, contents and exec bits, and never changes', async () => {
    const idOf = async (entry, options = {}) => (await library.publish(rawZip([skill, entry]), options)).versionId;
    const ids = [
      await idOf(['a', 'x']),
      await idOf(['a', 'x'], { name: 'other' }),
      await idOf(['b', 'x']),
      await idOf(['a', 'y']),
      await idOf(['a', 'x', { mode: 0o100755 }]),
      await idOf(zipLink('a', 'x')),
    ];
    expect(new Set(ids).size).toBe(6);
    const hashed = `report\\0SKILL.md\\000420\\000${skill[1].length}\\0\\0%sa\\000420\\0001\\0\\0x`;
    expect(ids[0]).toBe(sh(`printf '${hashed}' '${skill[1]}' | sha256sum`, '/').slice(0, 24));
  });
});

describe('names in a zip', () => {
  test("macOS's decomposed accents make no difference", async () => {
    const plain = await library.publish(skillFolder('report', { 'café.txt': '' }));
    expect(await library.publish(rawZip([skill, ['cafe\u0301.txt']]))).toEqual({ ...plain, created: false });
  });

  test('another encoding must be named', async () => {
    // The second character ends in 0x5c, which is not a backslash here.
    const zip = rawZip([skill, [Buffer.from('cafd815c2e637376', 'hex')], ['é', '', { flags: 0x800 }]]);
    await expectRefused(zip, 'INVALID_PACKAGE', /not UTF-8.*--zip-encoding/);
    await expectRefused(zip, 'INVALID_INPUT', /"klingon" is not a known/, { zipEncoding: 'klingon' });
    expect(await pathsOf(await library.publish(zip, { zipEncoding: 'gbk' }))).toEqual(['SKILL.md', 'é', '数乗.csv']);
  });
});

describe('bundles', () => {
  const files = { 'skills/a/SKILL.md': manifest('a'), 'skills/b/SKILL.md': manifest('b') };

  test('a bundle is named after its folder or archive, and lists each skill', async () => {
    const published = await library.publish(writeTree(files, join(tempFolder(), 'office')));
    const wrapped = Object.entries(files).map(([path, text]) => [`office/${path}`, text]);
    for (const zip of [rawZip(Object.entries(files), 'C:\\Downloads\\office (1).zip'), rawZip(wrapped)]) {
      expect(await library.publish(zip)).toMatchObject({ name: 'office', versionId: published.versionId });
    }
    expect((await versionOf(published)).skills).toEqual([
      { name: 'a', description: 'The a skill.', path: 'skills/a/SKILL.md' },
      { name: 'b', description: 'The b skill.', path: 'skills/b/SKILL.md' },
    ]);
    expect((await library.get('office')).description).toBe('2 skills: a, b');
  });

  test('a bundle of one skill keeps its layout', async () => {
    const published = await library.publish(rawZip([['skills/a/SKILL.md', manifest('a')]], 'solo.zip'));
    expect([published.name, await pathsOf(published)]).toEqual(['solo', ['skills/a/SKILL.md']]);
  });

  test('nested skills are listed, but not a page that is called skill.md', async () => {
    const nested = { 'A/SKILL.md': manifest('inner'), 'b/SKILL.md': manifest('inner'), 'docs/skill.md': 'About' };
    const published = await library.publish(skillFolder('outer', nested));
    expect((await versionOf(published)).skills.map(({ name }) => name)).toEqual(['outer', 'inner', 'inner']);
    expect(published.warnings).toEqual([expect.stringContaining('b/SKILL.md has the same name as A/SKILL.md')]);
  });
});

describe('what is kept', () => {
  test('a template for .env is, and so is a name that objects have', async () => {
    const published = await library.publish(rawZip([skill, ['.env.example'], ['__proto__']]));
    expect([await pathsOf(published), published.warnings]).toEqual([['.env.example', 'SKILL.md', '__proto__'], []]);
  });

  const local = { '.env': 'KEY=1', '.git/HEAD': '', 'node_modules/a/i.js': '', '.venv/x': '', 'a/__pycache__/b': '' };

  test('secrets and installed packages are left out, with a warning, also by an upload', async () => {
    const folder = skillFolder('local', local);
    symlinkSync('/usr/bin/python3', join(folder, '.venv/python'));
    sh('mkfifo pipe', folder);
    const published = await library.publish(folder);
    expect(await pathsOf(published)).toEqual(['SKILL.md', 'a']);
    expect(published.warnings).toEqual([
      expect.stringContaining('Left out .env, .git/, .venv/, a/__pycache__/, node_modules/.'),
      expect.stringContaining('Left out pipe'),
    ]);
    const upload = await toUpload(folder);
    expect(upload.warnings).toEqual(published.warnings);
    expect(await library.publish(upload)).toMatchObject({ versionId: published.versionId, warnings: [] });
  });

  test('.warmboxignore has the last word, and survives an export', async () => {
    const rules = '\uFEFF.*\r\n!.env\r\n!node_modules/\r\n*.log\r\n/a/\r\n';
    const published = await library.publish(skillFolder('own', { ...local, 'x.log': '', '.warmboxignore': rules }));
    expect(await pathsOf(published)).toEqual(['.env', '.warmboxignore', 'SKILL.md', 'node_modules/a/i.js']);
    const again = await library.publish({ fileName: 'own.zip', data: await library.export('own') });
    expect(again).toEqual({ ...published, created: false, warnings: [] });
  });
});

describe('scripts', () => {
  test('a #! makes a file executable, and CRLF goes from scripts alone', async () => {
    const installer = '#!/bin/sh\nexit\r\n\0\r\n';
    const files = await filesOf(
      await library.publish(
        rawZip([
          skill,
          ['run.sh', '\uFEFF#!/bin/sh\r\necho hi\r\n'],
          ['tool', '#!/usr/bin/env python\r\npass\r\n'],
          ['lib.sh', Buffer.from('echo \xe9\r\n', 'latin1')],
          ['installer.sh', installer],
          ['data.csv', '\uFEFFa\r\n'],
        ]),
      ),
    );
    expect(files).toMatchObject({
      'run.sh': { mode: 0o755, text: '#!/bin/sh\necho hi\n' },
      tool: { mode: 0o755, text: '#!/usr/bin/env python\npass\n' },
      'lib.sh': { mode: 0o644, data: Buffer.from('echo \xe9\n', 'latin1') },
      'installer.sh': { mode: 0o755, text: installer },
      'data.csv': { mode: 0o644, text: '\uFEFFa\r\n' },
    });
  });

  test.each([
    ['my tools/install.sh', "bash 'my tools/install.sh'"],
    ['web/package.json', 'cd ./web && npm install'],
  ])('%s with no root entrypoint gets a warning with the line to write', async (path, line) => {
    const { warnings } = await library.publish(rawZip([skill, [path]]));
    expect(warnings).toEqual([expect.stringContaining(`Nothing will run ${path}`)]);
    expect(warnings[0].endsWith(`: ${line}`)).toBe(true);
    expect((await library.publish(rawZip([skill, [path], ['entrypoint.sh']]))).warnings).toEqual([]);
  });
});

test.each(['true\necho a \\ \n  b\n', "cat <<'END'\nEND \n"])(
  'the unseen space in %j is pointed out',
  async (script) => {
    const { warnings } = await library.publish(rawZip([skill, ['entrypoint.sh', script]]));
    expect(warnings).toEqual([expect.stringContaining('Line 2 of entrypoint.sh ends in a space')]);
  },
);

describe('links and paths', () => {
  test('links inside the package work, for SKILL.md and the entrypoint too', async () => {
    const zip = rawZip([
      ['docs/README.md', manifest('linked')],
      ['bin/setup.sh', 'true'],
      zipLink('SKILL.md', 'pages/README.md'),
      zipLink('pages', 'bin/../docs/'),
      zipLink('entrypoint.sh', 'bin/setup.sh'),
      zipLink('bin/tsc', '../node_modules/.bin/tsc'),
    ]);
    expect(await versionOf(await library.publish(zip))).toMatchObject({ name: 'linked', hasEntrypoint: true });
  });

  test.each([
    ['climbs out', [['out', '../secret']], /leaves it, "out"/],
    ['is absolute', [['out', '/etc/passwd']], /leaves it, "out"/],
    ['leaves and comes back', [['out', '../report/SKILL.md']], /leaves it, "out"/],
    ['leaves through a missing folder', [['out', 'none/../..']], /leaves it, "out"/],
    ['leaves through another', Object.entries({ here: '.', out: 'here/..' }), /leaves it, "out"/],
    ['loops', Object.entries({ a: 'b', b: 'a' }), /loop/],
  ])('a link that %s is refused by name', async (_, links, message) => {
    const folder = skillFolder('report');
    for (const [path, target] of links) symlinkSync(target, join(folder, path));
    const zip = rawZip([skill, ...links.map(([path, target]) => zipLink(path, target))]);
    const tar = rawTar([skill, ...links.map(([path, target]) => tarLink(path, target))]);
    for (const source of [folder, zip, tar]) await expectRefused(source, 'INVALID_PACKAGE', message);
  });

  test.each(['../evil', 'a/../../evil', '..\\evil', '/tmp/evil', 'C:\\evil'])(
    'the path %s is refused',
    async (path) => {
      await expectRefused(rawZip([skill, [path]]), 'INVALID_PACKAGE', /leaves it.*evil/);
      await expectRefused(rawTar([skill, [path]]), 'INVALID_PACKAGE', /leaves it.*evil/);
    },
  );

  test('paths that clash are refused', async () => {
    await expectRefused(rawZip([skill, ['a/b', '1'], ['./a\\b', '2']]), 'INVALID_PACKAGE', /"a\/b" twice/);
    await expectRefused(rawZip([skill, ['é'], ['e\u0301']]), 'INVALID_PACKAGE', /"é" twice/);
    await expectRefused(rawZip([skill, ['a/b'], ['a']]), 'INVALID_PACKAGE', /"a" both as a folder/);
    await expectRefused(rawTar([skill, tarLink('a', '.'), ['a/b']]), 'INVALID_PACKAGE', /"a" both as a folder/);
    await expectRefused(rawTar([skill, tarLink('a', '../b', 'Link')]), 'INVALID_PACKAGE', /hard link/);
    await expectRefused(rawZip([skill, ['x'.repeat(256)]]), 'INVALID_PACKAGE', /cannot be deployed/);
    await expectRefused(rawZip([skill, ['x/'.repeat(600)]]), 'INVALID_PACKAGE', /over 1024 bytes/);
  });
});

describe('what is no package', () => {
  test('a cut or damaged archive', async () => {
    const folder = skillFolder('cut', { noise: randomBytes(50_000) });
    sh('zip -qr ../a.zip .; tar czf ../a.tgz .; tar cf ../a.tar .', folder);
    for (const fileName of ['a.zip', 'a.tgz', 'a.tar']) {
      const data = readFileSync(join(folder, '..', fileName)).subarray(0, 25_600);
      await expectRefused({ fileName, data }, 'INVALID_PACKAGE', /^a\.\w+ is a damaged or cut-off/);
    }
    await expectRefused(rawZip([skill, ['a', 'text', { crc: 1 }]]), 'INVALID_PACKAGE', /checksum/);
    await expectRefused(rawZip([skill, ['a', 'text', { flags: 1 }]]), 'INVALID_PACKAGE', /password/);
  });

  test('a file that is no archive, a missing path, and no SKILL.md', async () => {
    const folder = skillFolder('loose');
    sh('gzip -k SKILL.md; touch empty.zip; mkfifo pipe', folder);
    for (const name of ['SKILL.md.gz', 'empty.zip', 'pipe']) {
      await expectRefused(join(folder, name), 'INVALID_PACKAGE', /is not a zip/);
    }
    await expectRefused(join(folder, 'SKILL.md'), 'INVALID_PACKAGE', /Publish the folder that holds it/);
    await expectRefused(join(folder, 'none'), 'NOT_FOUND', /no folder or archive/);
    await expectRefused('', 'NOT_FOUND', /no folder or archive/);
    await expectRefused(undefined, 'INVALID_INPUT', /must be a path/);
    await expectRefused(rawZip([['SKILL.md.txt']]), 'INVALID_PACKAGE', /upload\.zip has no SKILL\.md.*SKILL\.md\.txt/);
    mkdirSync(join(folder, 'empty/SKILL.md'), { recursive: true });
    await expectRefused(join(folder, 'empty'), 'INVALID_PACKAGE', /has no SKILL\.md/);
  });
});
