import { describeContract } from '../contract/suite.js';
import { startServer } from '../server/start-server.js';
import { openBox } from '../support/box.js';
import { tempFolder } from '../support/folders.js';
import { startPostgres } from '../support/postgres.js';

const newDatabase = await startPostgres();

describeContract('Warmbox.open on PostgreSQL', async (options) => {
  const shared = { databaseUrl: await newDatabase(), secretKey: 'one key for every replica', dataDir: tempFolder() };
  await startServer(shared);
  return openBox({ ...options, ...shared });
});
