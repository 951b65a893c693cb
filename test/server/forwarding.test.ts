import { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import { beforeAll, describe, expect, test } from 'vitest';
import { insertChat } from '../../src/store/chats.js';
import { writeOwner } from '../../src/store/owners.js';
import { openStore } from '../../src/store/store.js';
import { commandContract } from '../contract/commands.js';
import { gate } from '../contract/context.js';
import { fileContract } from '../contract/files.js';
import { processContract } from '../contract/processes.js';
import { tempFolder } from '../support/folders.js';
import { startServer } from './start-server.js';

describe('through a server that does not own the chat', () => {
  const context = {};
  beforeAll(async () => {
    const dataDir = tempFolder();
    const owner = await startServer({ dataDir });
    const { remote } = await startServer({ dataDir });
    // The contract's chats are all called "chat", and the other server takes each first.
    async function save(app) {
      const saved = await owner.box.apps.save(app);
      await owner.box.chat(saved.id, 'chat').prepare();
      return saved;
    }
    context.box = { ...remote, apps: { save } };
  });
  describe('commands', () => commandContract(context));
  describe('files', () => fileContract(context));
  describe('processes, terminals and servers', () => processContract(context));
});

test('a restarted server waits for its earlier lease, and does not forward to itself', async () => {
  const dataDir = tempFolder();
  const { box, remote, url } = await startServer({ dataDir });
  await box.apps.save({ id: 'app' });
  // As a server in another container leaves them: its process cannot be seen to have ended.
  const store = await openStore({ dataDir });
  await writeOwner(store.db, {
    id: 'killed',
    process: 'elsewhere 1 1',
    url,
    publicUrl: url,
    expiresAt: Date.now() + 2000,
  });
  await insertChat(store.db, { app: 'app', id: 'chat' }, 'killed');
  await store.close();
  expect((await remote.chat('app', 'chat').exec('echo back')).stdout).toBe('back\n');
});

test('calls for the chats of a server that is shutting down wait for it, and lose no upload', async () => {
  const dataDir = tempFolder();
  const [leaving, staying] = [await startServer({ dataDir, drainSeconds: 20 }), await startServer({ dataDir })];
  await leaving.box.apps.save({ id: 'app' });
  await leaving.box.chat('app', 'chat').prepare();
  const chat = staying.remote.chat('app', 'chat');
  // This leaves a connection between the two open.
  await chat.exec('true');
  const started = gate();
  const last = leaving.remote.chat('app', 'chat').exec('echo; sleep 1', { onOutput: started.open });
  await started.opened;
  const closed = leaving.close();
  await expect
    .poll(() =>
      leaving.bare('GET', '/health').then(
        ({ status }) => status,
        ({ code }) => code,
      ),
    )
    .not.toBe(200);
  const appended = chat.exec('echo once >> log; cat log');
  await delay(200);
  await chat.files.write('upload', Readable.from(['whole ', 'file']));
  expect([(await appended).stdout, await chat.files.readText('upload')]).toEqual(['once\n', 'whole file']);
  expect((await last).exitCode).toBe(0);
  await closed;
});
