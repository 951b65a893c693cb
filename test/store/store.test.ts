import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { sql } from 'kysely';
import { describe, expect, onTestFinished, test } from 'vitest';
import { insertChat, updateChat } from '../../src/store/chats.js';
import { openStore } from '../../src/store/store.js';
import { backup, restore } from '../../src/warmbox/backup.js';
import { openBox } from '../support/box.js';
import { chatWith, output, publish } from '../support/chats.js';
import { tempFolder } from '../support/folders.js';
import { startPostgres } from '../support/postgres.js';

const newDatabase = await startPostgres();
const places = {
  SQLite: async () => ({ dataDir: tempFolder() }),
  PostgreSQL: async () => ({ dataDir: tempFolder(), databaseUrl: await newDatabase() }),
};

async function open(place) {
  const store = await openStore(place);
  onTestFinished(() => store.close());
  return store;
}

describe.each(Object.keys(places))('%s', (kind) => {
  test('several that open a new store at once get one schema, and their changes take turns', async () => {
    const place = await places[kind]();
    const stores = await Promise.all([1, 2, 3, 4].map(() => open(place)));
    expect(new Set(stores.map(({ meta }) => meta.get('installation'))).size).toBe(1);
    const seen = await Promise.all(
      [...stores, ...stores, ...stores].map((store) =>
        store.change(async (db) => {
          const { length } = await db.selectFrom('chats').selectAll().execute();
          await insertChat(db, { app: 'a', id: `${length}` }, null);
          return length;
        }),
      ),
    );
    expect(new Set(seen).size).toBe(12);
    expect(await stores[0].revision()).toBe(12);
  });

  test('a blob reads back as written however it was cut, and a broken upload leaves nothing', async () => {
    const { blobs, db } = await open(await places[kind]());
    const sizes = fc.array(fc.constantFrom(0, 1, 1000, 512 * 1024 - 1, 512 * 1024, 700_000), { maxLength: 4 });
    await fc.assert(
      fc.asyncProperty(sizes, async (lengths) => {
        const chunks = lengths.map((length) => randomBytes(length));
        const id = await blobs.put(chunks);
        expect((await buffer(blobs.read(id))).equals(Buffer.concat(chunks))).toBe(true);
        await blobs.remove(id);
      }),
      { seed: 5, numRuns: 20 },
    );
    async function* broken() {
      yield randomBytes(600_000);
      throw new Error('cut short');
    }
    await expect(blobs.put(broken())).rejects.toThrow('cut short');
    expect(await db.selectFrom('blobChunks').select('blob').execute()).toEqual([]);
  });

  test('after shrinking, the space is free and later writes are committed', async () => {
    const place = await places[kind]();
    const store = await open(place);
    await store.blobs.remove(await store.blobs.put([randomBytes(2_000_000)]));
    await store.shrink();
    await insertChat(store.db, { app: 'a', id: 'after' }, null);
    expect(await (await open(place)).db.selectFrom('chats').select('id').execute()).toEqual([{ id: 'after' }]);
    if (kind === 'SQLite')
      expect((await sql`pragma freelist_count`.execute(store.db)).rows).toEqual([{ freelist_count: 0 }]);
  });

  test('of two that take one chat only one does, and the old holder can no longer write', async () => {
    const { db } = await open(await places[kind]());
    const old = await insertChat(db, { app: 'a', id: 'c' }, 'old');
    const takers = await Promise.all(['x', 'y'].map((owner) => updateChat(db, old, { owner, lease: old.lease + 1 })));
    expect(takers.filter(Boolean)).toHaveLength(1);
    expect(await updateChat(db, old, { sandbox: 'stale' })).toBeUndefined();
  });

  test('a newer schema, or another secret key, is refused', async () => {
    const place = await places[kind]();
    await (await openBox(place)).close();
    await expect(openBox({ ...place, secretKey: 'some other secret key' })).rejects.toThrow('WARMBOX_SECRET_KEY');
    await (await open(place)).db.updateTable('meta').set({ value: '999' }).where('name', '=', 'schema').execute();
    await expect(openBox(place)).rejects.toMatchObject({
      code: 'STORE_UNAVAILABLE',
      message: expect.stringContaining('newer release'),
    });
  });

  test.each(Object.keys(places))('a backup made while chats run restores whole into %s', async (into) => {
    const place = await places[kind]();
    const box = await openBox(place);
    const chat = await chatWith(box, { secrets: { TOKEN: 'kept-secret' }, entrypoints: { saved: 'true' } });
    await publish(box, 'saved', 'echo second', { big: randomBytes(1_200_000) });
    await box.keys.create({ name: 'kept' });
    await chat.send('echo hello > note', { shell: true });
    await chat.reclaim();
    const file = join(tempFolder(), 'backup.db');
    const busy = box.chat(chat.app, 'busy');
    await busy.prepare();
    await Promise.all([backup(place, file), ...Array.from({ length: 50 }, () => busy.prepare())]);

    const target = await places[into]();
    await restore(target, file);
    await expect(restore(target, file)).rejects.toThrow('holds data already');
    const copy = await openBox(target);
    const contents = (of) =>
      Promise.all([
        of.skills.list(),
        of.skills.versions('saved'),
        of.apps.list(),
        of.keys.list(),
        of.chat(chat.app, chat.id).messages(),
      ]);
    expect(await contents(copy)).toEqual(await contents(box));
    const command = 'cat note; wc -c < skills/saved/big; echo ${#TOKEN}';
    expect(await output(copy.chat(chat.app, chat.id), command)).toBe('hello\n1200000\n11');
    await Promise.all([box.close(), copy.close()]);
  });
});

const filesOf = (folder) =>
  readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ name }) => [name, readFileSync(join(folder, name), 'latin1')]);

test('a data folder from a newer release is refused untouched', async () => {
  const dataDir = tempFolder();
  writeFileSync(join(dataDir, 'format'), '2\n');
  await expect(openBox({ dataDir })).rejects.toThrow('newer release');
  expect(readdirSync(dataDir)).toEqual(['format']);
  expect(filesOf(dataDir)).toEqual([['format', '2\n']]);
});

test("neither secrets nor keys are stored in the clear, and a turn's are not stored at all", async () => {
  const dataDir = tempFolder();
  const box = await openBox({ dataDir });
  const chat = await chatWith(box, { secrets: { TOKEN: 'app-canary' }, startupScript: 'echo $TOKEN' });
  await chat.send('echo $MINE', { shell: true, secrets: { MINE: 'turn-canary' } });
  const { key } = await box.keys.create();
  await box.close();
  expect(JSON.stringify(filesOf(dataDir)).match(new RegExp(`app-canary|turn-canary|${key}`))).toBeNull();
});

test('a file that is no backup is refused', async () => {
  const file = join(tempFolder(), 'notes.txt');
  writeFileSync(file, 'These are notes, and long enough to be read as a header.\n'.repeat(20));
  await expect(restore({ dataDir: tempFolder() }, file)).rejects.toThrow('not a warmbox backup');
  await expect(backup({ dataDir: tempFolder() }, file)).rejects.toThrow('exists already');
});
