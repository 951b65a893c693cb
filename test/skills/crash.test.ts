import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { skillFolder, tempFolder } from '../support/folders.js';
import { openLibrary } from './fixtures.js';

const publisher = `
  import { writeFileSync, writeSync } from 'node:fs';
  import { createLibrary } from './src/skills/library.js';
  import { openStore } from './src/store/store.js';
  const [dataDir, folder, round] = process.argv.slice(2);
  const library = createLibrary(await openStore({ dataDir }), { bytes: 1e9, files: 100 });
  for (let count = 0; ; count++) {
    writeFileSync(folder + '/data', Buffer.alloc(1_200_000, round + ':' + count));
    writeSync(1, (await library.publish(folder)).versionId + '\\n');
  }`;

function buildPublisher() {
  const outfile = join(tempFolder(), 'publisher.mjs');
  symlinkSync(resolve('node_modules'), join(outfile, '../node_modules'));
  const stdin = { contents: publisher, resolveDir: '.' };
  buildSync({ stdin, outfile, bundle: true, format: 'esm', platform: 'node', packages: 'external' });
  return outfile;
}

test('publishers that race and are killed lose nothing acknowledged, and leave nothing half-made', async () => {
  const { library, store, count, filesOf, dataDir } = await openLibrary();
  const script = buildPublisher();
  const acknowledged = [];

  async function publishUntilKilled(round, lifeMs) {
    const args = [script, dataDir, skillFolder('raced'), round];
    const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
    const closed = once(child, 'close');
    const lines = createInterface({ input: child.stdout }).on('line', (line) => acknowledged.push(line));
    await Promise.race([once(lines, 'line'), closed]);
    await delay(lifeMs);
    child.kill('SIGKILL');
    expect(await closed).toEqual([null, 'SIGKILL']);
  }
  for (const round of [1, 2, 3]) await Promise.all([17, 41].map((step) => publishUntilKilled(round, round * step)));

  await store.blobs.collect();
  const versions = await library.versions('raced');
  expect(versions.map(({ versionId }) => versionId)).toEqual(expect.arrayContaining(acknowledged));
  expect(versions.filter(({ current }) => current)).toHaveLength(1);
  for (const version of versions) expect((await filesOf(version)).data.data.length).toBe(1_200_000);
  expect(await count('blobs')).toBe(versions.length);
});
