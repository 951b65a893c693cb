import { randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openStore } from '../../src/store/store.js';
import { manifest, rawTar, rawZip, sh, zipLink } from '../skills/fixtures.js';
import { skillFolder, tempFolder, writeTree } from '../support/folders.js';
import { throughEachFront, useFront } from './fronts/index.js';
import { fileWith, folderWithLinks, zipFile } from './packages.js';

const skill = ['SKILL.md', manifest('report')];
const outside = tempFolder();
const climbing = `${'../'.repeat(20)}${outside.slice(1)}/planted`;
const zeros = skillFolder('zeros');
sh('truncate -s 513M zeros; zip -q1r ../zeros.zip .', zeros);

const refused = [
  [
    'a folder with a link that leaves it',
    folderWithLinks('report', {}, { 'way-out': '../secret' }),
    /leaves it, "way-out"/,
  ],
  ['a zip with a link that leaves it', zipFile([skill, zipLink('way-out', outside)]), /leaves it, "way-out"/],
  [
    'a zip that writes through such a link',
    zipFile([skill, zipLink('way-out', outside), ['way-out/planted', 'x']]),
    /"way-out"/,
  ],
  ['a zip with a ../ path', zipFile([skill, [climbing, 'x']]), /leaves it.*\.\.\/\.\.\//],
  ['a tar with a ../ path', fileWith('up.tar', rawTar([skill, ['../planted', 'x']]).data), /leaves it.*\.\.\/planted/],
  [
    'a truncated zip',
    fileWith('cut.zip', rawZip([skill, ['noise', randomBytes(50_000)]]).data.subarray(0, 25_000)),
    /cut\.zip is a damaged or cut-off zip.*again/,
  ],
  ['a zip of zeros past the size limit', join(zeros, '../zeros.zip'), /zeros\.zip.*limit of 512 MiB/, 'LIMIT_EXCEEDED'],
  ['a folder past the size limit', zeros, /zeros.*limit of 512 MiB/, 'LIMIT_EXCEEDED'],
  ['a file that is no archive', fileWith('page.zip', '<html>Sign in</html>'), /page\.zip is not a zip/],
  ['an empty file', fileWith('empty.zip', ''), /empty\.zip is not a zip/],
  ['a zip with no SKILL.md', zipFile([['README.md', 'x']], 'notes.zip'), /notes\.zip has no SKILL\.md\. Add one/],
  ['a folder with no SKILL.md', writeTree({ 'README.md': 'x' }), /has no SKILL\.md\. Add one/],
];

throughEachFront((kind) => {
  const front = useFront(kind);

  test.each(refused)(
    '%s is refused by name, and nothing is stored',
    async (_name, source, message, code = 'INVALID_PACKAGE') => {
      await expect(front.publish(source)).rejects.toMatchObject(front.error(code, message));
      expect(await front.call('skills')).toEqual([]);
      const store = await openStore({ dataDir: front.dataDir });
      const blobs = await store.db.selectFrom('blobs').select('id').execute();
      await store.close();
      expect([blobs, readdirSync(outside)]).toEqual([[], []]);
    },
  );
});
