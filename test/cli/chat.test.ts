import { chmodSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { copyOut } from '../../src/cli/copy.js';
import { tempFolder, writeTree } from '../support/folders.js';
import { openCli } from './run-cli.js';

const cli = openCli();
const sh = async (line, chat = 'c') => (await cli.ok(['run', '--chat', chat, '--', line])).stdout;
const tree = (folder) => readdirSync(folder, { recursive: true }).sort();

beforeAll(() => sh('true'));

test('a folder goes in whole, and comes back', async () => {
  const cwd = writeTree({ 'src/run me': '#!/bin/sh\necho hi\n', "src/it's/語.txt": 'deep' });
  chmodSync(join(cwd, 'src/run me'), 0o755);
  mkdirSync(join(cwd, 'src/empty'));
  symlinkSync('run me', join(cwd, 'src/link'));
  await cli.ok(['chat', 'cp', 'src', 'c:'], { cwd });
  expect(await sh('src/link; ls src/empty')).toBe('hi\n');

  const { stderr } = await cli.ok(['chat', 'cp', 'c:src', 'back'], { cwd });
  expect(stderr).toContain('src/link was left out');
  expect(tree(join(cwd, 'back'))).toEqual(['empty', "it's", "it's/語.txt", 'run me']);
  expect(readFileSync(join(cwd, "back/it's/語.txt"), 'utf8')).toBe('deep');
});

test('a file can be renamed, put in a folder, or piped', async () => {
  const cwd = writeTree({ 'a.txt': 'text' });
  expect(await cli.json(['chat', 'cp', 'a.txt', 'c:in/'], { cwd })).toMatchObject({ to: 'in/a.txt', files: 1 });
  await cli.ok(['chat', 'cp', '-', 'c:in/b.txt'], { input: 'piped' });
  expect((await cli.ok(['chat', 'cp', 'c:in/a.txt', '-'])).stdout).toBe('text');
  await cli.ok(['chat', 'cp', '--chat', 'c', ':in/b.txt', '.'], { cwd });
  expect(readFileSync(join(cwd, 'b.txt'), 'utf8')).toBe('piped');

  expect((await cli.run(['chat', 'cp', 'c:absent', 'a.txt'], { cwd })).code).toBe(1);
  expect(readFileSync(join(cwd, 'a.txt'), 'utf8')).toBe('text');
  expect(tree(cwd)).toEqual(['a.txt', 'b.txt']);
});

test("a copy never writes through the user's links", async () => {
  await sh('mkdir -p out/folder; echo new | tee out/a-file out/folder/b');
  const elsewhere = writeTree({ kept: 'old' });
  const target = tempFolder();
  symlinkSync(join(elsewhere, 'kept'), join(target, 'a-file'));
  symlinkSync(elsewhere, join(target, 'folder'));
  expect((await cli.run(['chat', 'cp', 'c:out/.', target])).code).toBe(1);
  expect(tree(elsewhere)).toEqual(['kept']);
  expect(readFileSync(join(elsewhere, 'kept'), 'utf8')).toBe('old');
});

test('names that no honest sandbox lists are left out', async () => {
  const names = ['..', '.', '', '../escaped', 'a/b', 'fine'];
  const files = {
    list: async () => names.map((name) => ({ name, path: '../escaped', type: 'file' })),
    stream: async () => new Blob(['data']).stream(),
  };
  const parent = tempFolder();
  const { warnings } = await copyOut(files, 'out', join(parent, 'target'), new AbortController().signal);
  expect(tree(parent)).toEqual(['target', 'target/fine']);
  expect(warnings).toHaveLength(5);
});

test('a chat keeps its files through sleep and reclaim, until it is removed', async () => {
  await sh('echo kept > note', 'life');
  await cli.ok(['chat', 'sleep', 'life']);
  await cli.ok(['chat', 'reclaim', 'life']);
  expect((await cli.ok(['chat', 'list', '--id-prefix', 'li'])).stdout).toMatch(/_run +reclaimed .* life\n$/);
  expect((await cli.ok(['chat', 'shell', 'life'], { input: 'cat note\n' })).stdout).toBe('kept\n');
  await cli.ok(['chat', 'remove', 'life']);
  expect(await cli.json(['chat', 'list', '--id-prefix', 'li'])).toEqual({ items: [] });
});

test('a mistyped id or a missing --app is an error, not a success', async () => {
  await cli.ok(['app', 'save', 'saved']);
  await cli.ok(['run', '--app', 'saved', '--chat', 'theirs', '--', 'true']);
  expect(await cli.run(['chat', 'clear', 'their'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/no chat/),
  });
  expect((await cli.run(['chat', 'clear', 'theirs'])).stderr).toContain('Add --app saved');
});
