import { realpathSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { skillNameSchema } from '../../src/api/inputs.js';
import { parseFrontmatter } from '../../src/skills/frontmatter.js';
import { toUnixText } from '../../src/skills/text.js';
import { createPackReader, PACK_END, packHeader } from '../../src/wire/pack.js';
import { skillFolder } from '../support/folders.js';
import { manifest, openLibrary, rawTar, rawZip, tarLink, zipLink } from './fixtures.js';

const { library, filesOf, versionOf } = await openLibrary();
const runs = (count) => ({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: count * Number(process.env.FUZZ_SCALE ?? 1),
});
const joined = (parts, maxLength) =>
  fc.array(fc.constantFrom(...parts), { maxLength, size: 'max' }).map((list) => list.join(''));
const skill = ['SKILL.md', manifest('fuzz')];

/** Publishes, or is refused as a bad package; any other failure is a fault. */
function tryPublish(source) {
  return library.publish(source).catch((error) => {
    if (!['INVALID_PACKAGE', 'LIMIT_EXCEEDED'].includes(error.code)) throw error;
  });
}

test('any paths are refused, or stay inside and export as the same version', async () => {
  const path = joined(
    ['a', 'b', '/', '/', '\\', '.', '..', 'C:', ' ', '\0', 'é', 'e\u0301', 'skills', 'skill.md', '.env'],
    6,
  );
  const entries = fc.array(fc.tuple(path, fc.option(path, { freq: 2 })), { maxLength: 4 });
  const property = fc.asyncProperty(
    entries,
    fc.boolean(),
    fc.constantFrom('', 'w/', 'w/x/'),
    async (list, isZip, at) => {
      const [pack, link] = isZip ? [rawZip, zipLink] : [rawTar, tarLink];
      const items = list.map(([name, target]) => (target ? link(name, target) : [name, '']));
      const published = await tryPublish(pack([[at + skill[0], skill[1]], ...items]));
      if (!published) return;
      for (const name of Object.keys(await filesOf(published))) expect(join('/root', name)).toBe(`/root/${name}`);
      const data = await library.export(published.name, published.versionId);
      expect((await library.publish({ fileName: 'x.zip', data })).versionId).toBe(published.versionId);
    },
  );
  await fc.assert(property, runs(400));
});

test('a link that is accepted stays inside when the kernel follows it', async () => {
  const target = joined(['../', './', 'a/', 'b/', 'c/', 'd/'], 4).map((path) => `${path}.`);
  const names = ['a', 'd/b', 'd/d/c'];
  const property = fc.asyncProperty(fc.tuple(target, target, target), async (targets) => {
    const folder = realpathSync(skillFolder('links', { 'd/d/file': '' }));
    for (const [index, name] of names.entries()) symlinkSync(targets[index], join(folder, name));
    if (!(await tryPublish(folder))) return;
    for (const path of names.map((name) => join(folder, name))) {
      if (statSync(path, { throwIfNoEntry: false })) expect(`${realpathSync.native(path)}/`).toContain(`${folder}/`);
    }
  });
  await fc.assert(property, runs(200));
});

test('an archive with bytes changed is refused or read, and nothing else', async () => {
  const files = [skill, ['scripts/run.sh', 'echo hi\n'.repeat(50)]];
  const tar = rawTar([...files, tarLink('run', 'scripts/run.sh')]).data;
  const archives = [rawZip([...files, zipLink('run', 'scripts/run.sh')]).data, tar, gzipSync(tar)];
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(fc.constantFrom(...archives), edits, async (archive, changes) => {
    const data = Buffer.from(archive);
    for (const [at, value] of changes) data[at % data.length] = value;
    const published = await tryPublish({ fileName: 'x', data });
    if (published) expect((await versionOf(published)).skills).toHaveLength(1);
  });
  await fc.assert(property, runs(500));
});

test('any SKILL.md publishes, with a name that can be a link', async () => {
  const parts = ['---\n', '\n', '\r', '  ', '\t', 'name: ', 'description: ', 'metadata:', 'setup-timeout: ', '9', '..'];
  const text = joined([...parts, ...'"\'[]{}&*!|>#/@:\\\0-', '\\ud800', '\uFEFF', '字'], 25);
  const property = fc.asyncProperty(text, async (body) => {
    const { skills, name } = await versionOf(await library.publish(rawZip([['SKILL.md', `---\nname: ${body}`]])));
    for (const each of [name, skills[0].name]) expect(skillNameSchema.parse(each)).toBe(each);
    expect(skills[0].description).not.toMatch(/[\0\p{Cs}]/u);
  });
  await fc.assert(property, runs(400));
});

test('valid YAML is read as YAML reads it', () => {
  const text = joined(['word', 'name: ', ' ', '\n', '---', '\t', ...'"\'[{&*!|>#:\\é'], 40);
  const style = fc.constantFrom('PLAIN', 'QUOTE_DOUBLE', 'QUOTE_SINGLE', 'BLOCK_FOLDED', 'BLOCK_LITERAL');
  const property = fc.property(text, style, (written, defaultStringType) => {
    const description = written.trim().replace(/[ \t]+\n/g, '\n');
    const yaml = stringify({ description, name: 'x' }, { defaultStringType, defaultKeyType: 'PLAIN', lineWidth: 30 });
    expect(parseFrontmatter(`---\n${yaml}---\n`)).toMatchObject(parse(yaml));
  });
  fc.assert(property, runs(500));
});

test('a script that was made fit for Linux is not changed again', () => {
  const bytes = joined(['\r', '\n', 'a', '\0', '\xff\xfe', '\xfe\xff', '\xef\xbb\xbf', '\xe9'], 8);
  const property = fc.property(bytes, (text) => {
    const once = toUnixText(Buffer.from(text, 'latin1'));
    expect(toUnixText(once)).toEqual(once);
  });
  fc.assert(property, runs(1000));
});

function readAll(chunks) {
  const entries = [];
  const reader = createPackReader({
    entry: (entry) => entries.push([entry.path, '']),
    data(chunk) {
      entries.at(-1)[1] += Buffer.from(chunk).toString('hex');
    },
    endEntry: () => entries.at(-1).push('ended'),
  });
  for (const chunk of chunks) reader.push(chunk);
  reader.end();
  return entries;
}

test('a pack reads the same however it is split, and is an error wherever it is cut', () => {
  const files = fc.array(fc.tuple(fc.constantFrom('a', 'b/数', '"\n'), fc.uint8Array()), { maxLength: 5 });
  const property = fc.property(
    files,
    fc.integer({ min: 1, max: 99 }),
    fc.nat(),
    fc.nat(255),
    (list, step, at, byte) => {
      const parts = list.flatMap(([path, data]) => [
        packHeader({ path, type: 'file', mode: 0, size: data.length }),
        data,
      ]);
      const pack = Buffer.concat([...parts, PACK_END]);
      const chunks = Array.from({ length: pack.length }, (_, index) => pack.subarray(index * step, (index + 1) * step));
      expect(readAll(chunks)).toEqual(list.map(([path, data]) => [path, Buffer.from(data).toString('hex'), 'ended']));
      expect(() => readAll([pack.subarray(0, at % pack.length)])).toThrow(/cut short/);
      pack[at % pack.length] = byte;
      try {
        readAll([pack]);
      } catch (error) {
        expect(error.message).toMatch(/^The pack is damaged/);
      }
    },
  );
  fc.assert(property, runs(300));
});

test.each(['../a', '/a', 'a/../..', 'a//b', '', 'a\0'])('a pack cannot hold the path %j', (path) => {
  expect(() => readAll([packHeader({ path, type: 'file', mode: 0, size: 0 }), PACK_END])).toThrow(/plain relative/);
});
