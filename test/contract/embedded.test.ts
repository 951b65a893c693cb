import { startServer } from '../server/start-server.js';
import { openBox } from '../support/box.js';
import { tempFolder } from '../support/folders.js';
import { describeContract } from './suite.js';

describeContract('Warmbox.open', async (options) => {
  const dataDir = tempFolder();
  await startServer({ dataDir });
  return openBox({ ...options, dataDir });
});
