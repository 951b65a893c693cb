import { expect, test } from 'vitest';
import { manifest } from '../skills/fixtures.js';
import { skillFolder } from '../support/folders.js';
import { throughEachFront, useFront } from './fronts/index.js';
import { deployed, zipFile } from './packages.js';

const files = { 'entrypoint.sh': 'cat docs/*/*\n', 'docs/deep/数据.txt': 'found\n' };
const entries = Object.entries({ 'SKILL.md': manifest('report'), ...files });
const UTF8_FLAG = 0x800;
const flagged = (path, data) => [path, data, { flags: UTF8_FLAG }];
const inEncoding = (hex) => [
  ...entries.slice(0, 2),
  [Buffer.concat([Buffer.from('docs/deep/'), Buffer.from(hex, 'hex'), Buffer.from('.txt')]), 'found\n'],
];

throughEachFront((kind) => {
  const front = useFront(kind);

  async function expectSameAsFolder(zip, options) {
    const published = await front.publish(zip, options);
    expect(published).toMatchObject({ name: 'report', warnings: [] });
    expect(await deployed(front, published, 'find . -type f | LC_ALL=C sort')).toMatchObject({
      steps: [{ status: 'ran', log: 'found\n' }],
      stdout: './SKILL.md\n./docs/deep/数据.txt\n./entrypoint.sh\n',
    });
    expect(await front.publish(skillFolder('report', files))).toEqual({ ...published, created: false });
  }

  test.each([
    [
      "a wrapper folder and macOS's litter",
      [
        ['report-main/'],
        ...entries.map(([path, data]) => flagged(`report-main/${path}`, data)),
        ['.DS_Store', 'x'],
        ['report-main/docs/.DS_Store', 'x'],
        ['__MACOSX/report-main/._SKILL.md', 'x'],
      ],
    ],
    ['backslashes', [['docs\\'], ...entries.map(([path, data]) => flagged(path.replaceAll('/', '\\'), data))]],
    ['UTF-8 names that are not flagged', entries],
  ])('a zip with %s is the same version as its folder, and runs', (_name, zipped) =>
    expectSameAsFolder(zipFile(zipped)),
  );

  test.each([
    ['gbk', 'cafdbedd'],
    ['shift_jis', '90949098'],
  ])('a zip with names in %s is refused with the flag to give, and is right with it', async (zipEncoding, hex) => {
    const zip = zipFile(inEncoding(hex));
    await expect(front.publish(zip)).rejects.toMatchObject(front.error('INVALID_PACKAGE', /not UTF-8.*--zip-encoding/));
    await expectSameAsFolder(zip, { zipEncoding });
  });

  test.each([
    ['side by side', 'office', { 'skills/one': 'one', 'skills/two': 'two' }],
    ['nested in a skill', 'outer', { '.': 'outer', 'more/one': 'one', 'more/two': 'two' }],
  ])('skills %s are one package, each is listed, and ../sibling works', async (_name, name, folders) => {
    const skills = Object.entries(folders).map(([folder, skill]) => [`${folder}/SKILL.md`, manifest(skill)]);
    const published = await front.publish(zipFile(skills, 'office.zip'));
    expect(published).toMatchObject({ name, warnings: [] });
    const { chat, stdout } = await deployed(front, published, 'cd /workspace/skills; ls; cd one; cat ../two/SKILL.md');
    const names = Object.values(folders).sort();
    expect(stdout).toBe(`${names.join('\n')}\n${manifest('two')}`);
    expect((await chat.lastTurn()).skills.map((skill) => skill.name).sort()).toEqual(names);
  });
});
