import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseGitUrl } from '../../src/skills/sources/git-url.js';
import { toUpload } from '../../src/skills/upload.js';
import { tempFolder, writeTree } from '../support/folders.js';
import { manifest, openLibrary, sh } from './fixtures.js';

const { library, expectRefused } = await openLibrary();
const files = {
  'skills/pdf/SKILL.md': manifest('pdf'),
  'skills/pdf/.gitattributes': 'tests export-ignore\n',
  'skills/pdf/tests/a.txt': 'a',
  'skills/other/SKILL.md': manifest('other'),
};
const repository = writeTree(files, join(tempFolder(), 'office'));
const url = `file://${repository}`;
const commit = 'git add . && git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -qm x';
sh(`git init -qb main && ${commit} && git branch release/1`, repository);
const first = await library.publish(join(repository, 'skills/pdf'));
const firstCommit = sh('git rev-parse HEAD', repository).trim();
sh(`echo more > skills/pdf/b.txt && ${commit}`, repository);
const latest = await library.publish(join(repository, 'skills/pdf'));

test.each([
  ['#skills/pdf', latest],
  ['#:skills/pdf/', latest],
  ['//skills/pdf', latest],
  ['//skills/pdf#release/1', first],
  ['#release/1:skills/pdf', first],
  ['#release/1/skills/pdf', first],
])('URL%s is the same version as that folder of a clone', async (suffix, { versionId }) => {
  expect(await library.publish(url + suffix)).toMatchObject({ name: 'pdf', versionId });
});

test('a commit can be named, and an upload gives the same version', async () => {
  const upload = await toUpload(`git+${url}#${firstCommit}:skills/pdf`);
  expect((await library.publish(upload, { name: upload.name })).versionId).toBe(first.versionId);
});

test('a whole repository is a bundle named after it', async () => {
  const { versionId } = await library.publish(repository);
  expect(await library.publish(`${url}/.git`)).toMatchObject({ name: 'office', versionId });
});

test('a wrong repository, ref or folder is named', async () => {
  await expectRefused(`${url}-none`, 'NOT_FOUND', /office-none/);
  await expectRefused(`${url}#nowhere:skills`, 'NOT_FOUND', /nowhere/);
  await expectRefused(`${url}#skills/none`, 'NOT_FOUND', /skills\/none/);
  await expectRefused(`${url}#main:../up`, 'INVALID_INPUT', /inside the repository/);
});

test('no part of a URL becomes an option of git', async () => {
  const canary = join(tempFolder(), 'canary');
  await expectRefused(`${url}#--upload-pack=touch\${IFS}${canary}:skills`, 'INVALID_INPUT', /names no ref/);
  await expectRefused(`${url}#main:--output=${canary}`, 'NOT_FOUND', /Cannot read/);
  expect(parseGitUrl(`--upload-pack=touch ${canary}@host:x`)).toBeUndefined();
  expect(parseGitUrl(`ext::touch ${canary}`)).toBeUndefined();
  expect(existsSync(canary)).toBe(false);
});

test.each([
  ['https://github.com/o/r/tree/main/skills/a%20b/', 'https://github.com/o/r', 'main/skills/a b'],
  ['https://github.com/o/r/blob/v1/pdf/SKILL.md?plain=1', 'https://github.com/o/r', 'v1/pdf'],
  ['https://gitlab.com/g/sub/r/-/tree/main/pdf?ref_type=heads', 'https://gitlab.com/g/sub/r', 'main/pdf'],
  ['git@example.com:o/r.git#pdf', 'git@example.com:o/r.git', 'pdf'],
])('%s is understood', (source, repository, refAndFolder) => {
  expect(parseGitUrl(source)).toMatchObject({ repository, refAndFolder });
});

test('messages hold no credentials, and a link to an archive is told apart', () => {
  expect(parseGitUrl('https://me:token@example.com/r.git').label).toBe('https://example.com/r.git');
  expect(() => parseGitUrl('https://example.com/a.zip')).toThrow(/Download it/);
});
