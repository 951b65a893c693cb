import { beforeAll, describe } from 'vitest';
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
