import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder, writeTree } from '../support/folders.js';
import { openLibrary } from './fixtures.js';

const { library, versionOf } = await openLibrary();

async function publish(files) {
  const published = await library.publish(writeTree(files, join(tempFolder(), 'folder')));
  const version = await versionOf(published);
  return { ...version, ...version.skills[0], packageName: published.name };
}
const withFields = (fields) => publish({ 'SKILL.md': `---\n${fields}\n---\n\n# Title\n\nThe body.\n` });

const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

test.each([
  ['a BOM', (text) => `\uFEFF${text}`],
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['CR', (text) => text.replaceAll('\n', '\r')],
  ['CRLF converted twice', (text) => text.replaceAll('\n', '\r\r\n')],
  ['UTF-16', (text) => utf16(text.replaceAll('\n', '\r\n'))],
  ['big-endian UTF-16', (text) => utf16(text).swap16()],
])('SKILL.md and entrypoint.sh saved with %s are the same version', async (_, save) => {
  const text = '---\nname: 报告\ndescription: Résumés.\n---\n';
  const script = '#!/bin/bash\necho é\n';
  const clean = await publish({ 'SKILL.md': text, 'entrypoint.sh': script });
  expect(clean).toMatchObject({ packageName: '报告', name: '报告', description: 'Résumés.', warnings: [] });
  expect(await publish({ 'SKILL.md': save(text), 'entrypoint.sh': save(script) })).toEqual(clean);
  expect(await publish({ 'skill.md': save(text), 'entrypoint.sh': script })).toEqual(clean);
});

test.each([
  ['description: Use when: asked,\n  or told', 'Use when: asked, or told'],
  ['description: |\n  One.\n\n  Note: two.', 'One.\n\nNote: two.'],
  ['description: >-\n\tIndented\n\tby tabs', 'Indented by tabs'],
  ['description:\u00a0>  \n  Pasted\u00a0with  \n  unseen spaces ', 'Pasted with unseen spaces'],
  ['description: Wrapped\nby an editor', 'Wrapped by an editor'],
  ['description: "Quoted: \\"yes\\"" # a comment', 'Quoted: "yes"'],
  ['description: "Says "hello" twice"', 'Says "hello" twice'],
  ['description: [beta] Makes charts', '[beta] Makes charts'],
  ['description: *Very* good', '*Very* good'],
  ['description: Fixes issue #12 for good', 'Fixes issue #12 for good'],
  ['Description:no space', 'no space'],
  ['description：全角冒号', '全角冒号'],
  ['tags: [a, b\nallowed-tools:\n- Bash\ndescription: After a broken key', 'After a broken key'],
])('%j is read as meant', async (field, description) => {
  expect(await withFields(`name: unlike-folder\n${field}`)).toMatchObject({
    packageName: 'unlike-folder',
    description,
    warnings: [],
  });
});

test.each([
  '\n\n--- \nname: loose  \ndescription: Text.\n---  \n',
  '---\n  name: loose\n  description: Text.\n---',
  '<!-- A licence -->\n---\nname: loose\ndescription: Text.\n---\n',
  '---\nname: loose\ndescription: Text.\n\n# Never closed\n',
])('the frontmatter of %j is found', async (text) => {
  expect(await publish({ 'SKILL.md': text })).toMatchObject({ name: 'loose', description: 'Text.', warnings: [] });
});

test('another encoding is named in a warning', async () => {
  const text = Buffer.from('---\nname: latin\ndescription: Résumés.\n---\n', 'latin1');
  expect((await publish({ 'SKILL.md': text })).warnings).toEqual([expect.stringContaining('SKILL.md is not UTF-8')]);
});

test.each([
  ['007', '007'],
  ['PDF Tools', 'PDF Tools'],
  ['"@scope/tool"', 'scope-tool'],
  ['../../etc', '..-..-etc'],
  ['..', 'folder'],
  ['"a\\0b\\ud800"', 'a-b-'],
  ['长'.repeat(200), '长'.repeat(80)],
])('the name %s is safe as a file name', async (written, name) => {
  expect(await withFields(`name: ${written}\ndescription: Text.`)).toMatchObject({ packageName: name, name });
});

test.each([
  ['metadata:\n  author: me\n  setup-timeout: 120 # slow', 120, 0],
  ['metadata:\n\tsetup-timeout: "90"', 90, 0],
  ['metadata: {"setup-timeout": 45, "x": 1}', 45, 0],
  ['metadata:\n  setup-timeout: 60s', 60, 0],
  ['metadata:\n  # setup-timeout: 60\n  author: me', undefined, 0],
  ['metadata:\n  setup-timeout: 9000', 600, 1],
  ['metadata:\n  setup-timeout: 2m', undefined, 1],
  ['metadata:\n  setup-timeout: 0', undefined, 1],
])('%j gives a timeout of %s', async (field, seconds, warningCount) => {
  const { setupTimeoutSeconds, warnings } = await withFields(`name: slow\ndescription: Text.\n${field}`);
  expect([setupTimeoutSeconds, warnings.length]).toEqual([seconds, warningCount]);
});

test("a bundle's timeout is the longest of its skills'", async () => {
  const asking = (seconds) => `---\nmetadata:\n  setup-timeout: ${seconds}\n---\n`;
  const files = { 'a/SKILL.md': asking(50), 'b/SKILL.md': asking(200), 'c/SKILL.md': '' };
  expect((await publish(files)).setupTimeoutSeconds).toBe(200);
});
