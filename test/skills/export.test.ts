import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/folders.js';
import { manifest, openLibrary, rawZip, sh, unzip, zipLink } from './fixtures.js';

const { library } = await openLibrary();
const skill = (name, folder = '') => [`${folder}SKILL.md`, manifest(name)];
const listing = (folder) => sh('find . ! -type d -printf "%P %y\\n" | LC_ALL=C sort', folder).trim().split('\n');

async function forFastGpt(entries) {
  const { name, versionId } = await library.publish(rawZip(entries, 'bundle.zip'));
  return unzip(await library.export(name, versionId, { layout: 'fastgpt' }));
}

test('a diff shows each kind of change', async () => {
  const publish = async (...entries) => (await library.publish(rawZip([skill('d'), ...entries]))).versionId;
  const a = await publish(['bin', '\0a'], ['gone', 'x\n'], zipLink('link', 'a'), ['mode'], ['text', '1\n2\n']);
  const b = await publish(
    ['bin', '\0bc'],
    zipLink('link', 'b'),
    ['mode', '', { mode: 0o100755 }],
    ['new', 'y\n'],
    ['text', '1\n3\n'],
  );
  expect(await library.diff('d', a, b)).toEqual([
    { path: 'bin', change: 'changed', patch: 'Was a file of 2 bytes, and is now a file of 3 bytes.' },
    { path: 'gone', change: 'removed', patch: '--- a/gone\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-x\n' },
    { path: 'link', change: 'changed', patch: 'Was a link to a, and is now a link to b.' },
    { path: 'mode', change: 'changed', patch: 'Was a file of 0 bytes, and is now an executable file of 0 bytes.' },
    { path: 'new', change: 'added', patch: '--- /dev/null\n+++ b/new\n@@ -0,0 +1,1 @@\n+y\n' },
    { path: 'text', change: 'changed', patch: '--- a/text\n+++ b/text\n@@ -1,2 +1,2 @@\n 1\n-2\n+3\n' },
  ]);
  expect(await library.diff('d', a, a)).toEqual([]);
});

test('an export is a zip that unzip reads, and keeps a name that was given at publishing', async () => {
  const entries = [skill('own'), ['run', '#!/bin/sh\necho ran\n'], zipLink('go', 'run')];
  const published = await library.publish(rawZip(entries), { name: '别名 +1' });
  const data = await library.export('别名 +1');
  expect(sh('./go', unzip(data))).toBe('ran\n');
  expect(await library.publish({ fileName: 'x.zip', data })).toEqual({ ...published, created: false });
});

test("a single skill in FastGPT's layout has no links, and its entrypoint runs in its own folder", async () => {
  const entrypoint = 'echo A=1 >> "$WARMBOX_ENV"; echo "$SKILL_DIR" > ran; touch "$SKILL_DATA_DIR/kept"';
  const files = [['entrypoint.sh', entrypoint], ['lib/a', 'a'], zipLink('b', 'lib/a'), zipLink('more', 'lib')];
  const folder = await forFastGpt([skill("it's mine"), ...files]);
  const inner = ['SKILL.md', 'b', 'entrypoint.sh', 'lib/a', 'more/a'].map((path) => `skills/it's mine/${path} f`);
  expect(listing(folder)).toEqual(['.gitignore f', 'entrypoint.sh f', ...inner]);
  sh(`HOME=${tempFolder()} bash entrypoint.sh`, folder);
  expect(readFileSync(join(folder, "skills/it's mine/ran"), 'utf8')).toBe(`${folder}/skills/it's mine\n`);
});

test("FastGPT's own bundle comes back unchanged", async () => {
  const entries = [['.gitignore', 'dist/\n'], ['entrypoint.sh', 'true\n'], skill('a', 'skills/a/')];
  const folder = await forFastGpt(entries);
  expect(listing(folder)).toHaveLength(3);
  for (const [path, text] of entries) expect(readFileSync(join(folder, path), 'utf8')).toBe(text);
});

test('other bundles move into skills/, or are refused with the cause', async () => {
  const loose = [skill('a', 'a/'), skill('b', 'group/b/')];
  expect(listing(await forFastGpt(loose))).toEqual(['.gitignore f', 'skills/a/SKILL.md f', 'skills/b/SKILL.md f']);
  await expect(forFastGpt([...loose, ['entrypoint.sh']])).rejects.toThrow(/Move each skill to skills/);
  await expect(forFastGpt([...loose, ['skills/shared/x']])).rejects.toThrow(/skills\/shared\/ has no SKILL.md/);
  await expect(forFastGpt([skill('a'), zipLink('self', '.')])).rejects.toThrow(/self holds itself/);
});
