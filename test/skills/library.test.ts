import { beforeEach, expect, test } from 'vitest';
import { templateFiles } from '../../src/skills/templates.js';
import { writeApp } from '../../src/store/apps.js';
import { skillFolder, writeTree } from '../support/folders.js';
import { openLibrary } from './fixtures.js';

let library;
let store;
let count;
beforeEach(async () => {
  ({ library, store, count } = await openLibrary());
});

const publish = (name, text, options = {}) => library.publish(skillFolder(name, { 'file.txt': text }), options);
const notFound = (message) => ({ code: 'NOT_FOUND', message: expect.stringContaining(message) });

function bind(app, skill, versionId = null) {
  const row = { id: app, settings: '{}', secrets: '', secretNames: '[]', updatedAt: 0 };
  return store.change((db) => writeApp(db, row, [{ app, skill, versionId }]));
}

test('publishing makes a version current, and known files store nothing new', async () => {
  const one = await publish('report', '1', { note: 'first' });
  const two = await publish('report', '2');
  const revision = await store.revision();
  expect(await publish('report', '2')).toEqual({ ...two, created: false });
  expect(await store.revision()).toBe(revision);
  expect(await publish('report', '1')).toEqual({ ...one, created: false });
  expect(await library.versions('report')).toMatchObject([
    { versionId: two.versionId, current: false, note: '' },
    { versionId: one.versionId, current: true, note: 'first', fileCount: 2, hasEntrypoint: false },
  ]);
  expect(await count('blobs')).toBe(2);
});

test('use moves the current version, and a pinned binding stays', async () => {
  const [one, two, other] = [await publish('report', '1'), await publish('report', '2'), await publish('other', '')];
  await library.use('report', one.versionId);
  const resolved = await library.resolve([`report@${two.versionId}`, 'other', 'report']);
  expect(resolved.map(({ versionId }) => versionId)).toEqual([two.versionId, other.versionId, one.versionId]);
  await expect(library.use('report', other.versionId)).rejects.toMatchObject(notFound(other.versionId));
  await expect(library.resolve(['other', 'none'])).rejects.toMatchObject(notFound('"none"'));
  await expect(library.resolve([`other@${one.versionId}`])).rejects.toMatchObject(notFound(one.versionId));
});

test('skills are listed by name, a page at a time, with the saved apps that bind them', async () => {
  for (const name of ['c', 'a', 'b']) await publish(name, '');
  await publish('b', 'again');
  await bind('analyst', 'b');
  await bind('_hidden', 'b');
  expect((await library.list()).map(({ name }) => name)).toEqual(['a', 'b', 'c']);
  expect(await library.list({ after: 'a', limit: 1 })).toMatchObject([
    { name: 'b', description: 'The b skill.', versionCount: 2, apps: ['analyst'] },
  ]);
});

test('a bound skill cannot be removed, and a removed one leaves only what a hidden app pins', async () => {
  const pinned = await publish('report', '1');
  await publish('report', '2');
  await bind('analyst', 'report');
  await expect(library.remove('report')).rejects.toMatchObject({
    code: 'IN_USE',
    message: expect.stringContaining('analyst'),
  });
  await store.db.deleteFrom('apps').execute();
  await bind('_hidden', 'report', pinned.versionId);
  await library.remove('report');
  for (const call of ['get', 'versions', 'export', 'remove']) {
    await expect(library[call]('report')).rejects.toMatchObject(notFound('"report"'));
  }
  expect(await library.resolve([`report@${pinned.versionId}`])).toHaveLength(1);
  expect([await count('versions'), await count('blobs'), await count('blobChunks')]).toEqual([1, 1, 1]);
});

test('an unlisted version changes nothing else, until it is published in earnest', async () => {
  const current = await publish('report', '1');
  const trial = await publish('report', '2', { listed: false });
  await publish('report', '1', { listed: false });
  expect(await library.get('report')).toMatchObject({ versionId: current.versionId, versionCount: 1 });
  await expect(library.use('report', trial.versionId)).rejects.toMatchObject({ code: 'NOT_FOUND' });
  expect(await publish('report', '2', { note: 'now' })).toMatchObject({ versionId: trial.versionId, created: true });
  expect(await library.versions('report')).toMatchObject([{ note: 'now', current: true }, { current: false }]);
});

test('only old, unlisted, unbound versions are collected', async () => {
  const unlisted = (text) => publish('report', text, { listed: false });
  const [listed, bound, renewed] = [
    await publish('report', 'listed'),
    await unlisted('bound'),
    await unlisted('renewed'),
  ];
  await unlisted('old');
  await bind('_hidden', 'report', bound.versionId);
  await store.db.updateTable('versions').set({ createdAt: 0 }).execute();
  await unlisted('renewed');
  expect(await library.collect()).toBe(1);
  const kept = [listed, bound, renewed].map(({ versionId }) => `report@${versionId}`);
  expect([(await library.resolve(kept)).length, await count('blobs')]).toEqual([3, 3]);
});

test('a new skill is its template, and takes no name that is in use', async () => {
  for (const [name, template] of Object.entries({ 'a: #1': 'plain', true: 'pip', 报告: 'npm' })) {
    const created = await library.create(name, { template });
    expect(created).toMatchObject({ name, created: true, warnings: [] });
    expect(await library.publish(writeTree(templateFiles(name, template)))).toEqual({ ...created, created: false });
  }
  for (const template of ['pip', 'npm']) {
    await expect(library.create('true', { template })).rejects.toMatchObject({ code: 'IN_USE' });
  }
  await expect(library.create('a/b')).rejects.toMatchObject({ code: 'INVALID_INPUT' });
  await expect(library.create('x', { template: 'cargo' })).rejects.toMatchObject({ code: 'INVALID_INPUT' });
  expect(await count('blobs')).toBe(3);
});

test('publishers that race store each version once', async () => {
  const results = await Promise.all(Array.from({ length: 12 }, (_, index) => publish('report', `${index % 3}`)));
  expect(results.filter(({ created }) => created)).toHaveLength(3);
  expect([(await library.versions('report')).length, await count('blobs')]).toEqual([3, 3]);
});
