import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { skillFolder } from '../support/folders.js';
import { manifest, openLibrary, rawTar, rawZip, sh } from './fixtures.js';

const { library, expectRefused } = await openLibrary({ bytes: 1024 * 1024, files: 10 });
const skill = ['SKILL.md', manifest('report')];
const emptyFiles = (count) => Array.from({ length: count }, (_, index) => [`file${index}`, '']);

test('a package at the limits is published, and one byte or file more is not', async () => {
  const filler = (extra) => ['zeros', Buffer.alloc(1024 * 1024 - skill[1].length + extra)];
  const asFolder = (entries) => skillFolder('report', Object.fromEntries(entries));
  for (const pack of [rawZip, rawTar, asFolder]) {
    expect((await library.publish(pack([skill, filler(0), ...emptyFiles(8)]))).name).toBe('report');
    await expectRefused(pack([skill, filler(1)]), 'LIMIT_EXCEEDED', /limit of 1 MiB/);
    await expectRefused(pack([skill, ...emptyFiles(10)]), 'LIMIT_EXCEEDED', /limit of 10 files/);
  }
});

test('a huge file is refused by its size, without being read', async () => {
  const { expectRefused } = await openLibrary();
  const folder = skillFolder('huge');
  sh('truncate -s 100G zeros', folder);
  const sources = [
    folder,
    rawZip([skill, ['zeros', '', { size: 2 ** 31 }]]),
    rawTar([['zeros', '', { size: 2 ** 32 }]]),
  ];
  for (const source of sources) await expectRefused(source, 'LIMIT_EXCEEDED', /limit of 512 MiB/);
});

test('a zip that understates a size is stopped at that size', async () => {
  const { expectRefused } = await openLibrary();
  for (const size of [10, 2_000_000]) {
    await expectRefused(rawZip([skill, ['zeros', Buffer.alloc(8_000_000), { size }]]), 'INVALID_PACKAGE', /damaged/);
  }
});

test('a tar.gz cannot hide a bomb after its end or in a second gzip layer', async () => {
  const padded = gzipSync(Buffer.concat([rawTar([skill]).data, Buffer.alloc(8_000_000)]));
  await expectRefused({ fileName: 'a.tgz', data: padded }, 'LIMIT_EXCEEDED', /limit of 1 MiB/);
  await expectRefused({ fileName: 'a.tgz', data: gzipSync(padded) }, 'INVALID_PACKAGE', /not a zip/);
});

test('an endless upload is cut off, at once if it is no archive', async () => {
  let sent = 0;
  async function* endless(start) {
    for (sent = 1; ; sent++) yield Buffer.concat([Buffer.from(start)], 65_536);
  }
  await expectRefused({ fileName: 'a.zip', data: endless('PK\x03\x04') }, 'LIMIT_EXCEEDED', /limit of 1 MiB/);
  expect(sent).toBeLessThan(40);
  await expectRefused({ fileName: 'a.zip', data: endless('<html>') }, 'INVALID_PACKAGE', /not a zip/);
  expect(sent).toBe(1);
});

test('what is left out of a folder does not count', async () => {
  const installed = emptyFiles(20).map(([name]) => [`node_modules/${name}`, '']);
  const files = { ...Object.fromEntries(installed), 'big.log': Buffer.alloc(2_000_000), '.warmboxignore': '*.log' };
  expect((await library.publish(skillFolder('tidy', files))).created).toBe(true);
});

test("a draft's file tree is not trusted", async () => {
  const file = (path, size = skill[1].length) => ({ path, type: 'file', size, modifiedAt: 0 });
  const publish = (list, repeats = 1) => {
    async function* read() {
      for (let count = 0; count < repeats; count++) yield Buffer.from(skill[1]);
    }
    return library.publishTree({ list: async () => list, read }, { name: 'draft' });
  };
  expect(await publish([file('SKILL.md')])).toMatchObject({ name: 'draft', created: true });
  await expect(publish([file('SKILL.md')], Number.POSITIVE_INFINITY)).rejects.toThrow(/changed while/);
  await expect(publish([file('SKILL.md'), file('../x')])).rejects.toThrow(/cannot be deployed/);
  await expect(publish([file('SKILL.md'), file('SKILL.md')])).rejects.toThrow(/twice/);
  await expect(publish([file('SKILL.md', -1)])).rejects.toThrow(/impossible size/);
  await expect(publish([{ ...file('endless'), type: 'directory' }])).rejects.toThrow(/over 1024 bytes/);
});

test('a cancelled publish stores nothing', async () => {
  await expectRefused(skillFolder('stop'), 'CANCELLED', /cancelled/, { signal: AbortSignal.abort() });
});
