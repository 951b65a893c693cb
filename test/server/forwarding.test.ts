import { beforeAll, describe, expect, test } from 'vitest';
import { insertChat } from '../../src/store/chats.js';
import { writeOwner } from '../../src/store/owners.js';
import { openStore } from '../../src/store/store.js';
import { commandContract } from '../contract/commands.js';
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
