import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { sql } from 'kysely';
import { expect, test } from 'vitest';
import { openStore } from '../../src/store/store.js';
import { startServer } from '../server/start-server.js';
import { output } from '../support/chats.js';
import { skillFolder, tempFolder } from '../support/folders.js';

test('two command lines and a server on one data folder never run a step twice, and leave it whole', async () => {
  const dataDir = tempFolder();
  const { remote } = await startServer({ dataDir });
  const cli = (...args) =>
    promisify(execFile)(process.execPath, [
      join(import.meta.dirname, '../../dist/cli.cjs'),
      '--data-dir',
      dataDir,
      ...args,
    ]);
  await remote.apps.save({ id: 'app', startupScript: 'echo begin >> log; sleep 0.2; echo end >> log' });

  for (const [index, serverDelayMs] of [0, 150, 400].entries()) {
    const chat = remote.chat('app', `chat-${index}`);
    const viaCli = async (who) => {
      await cli('run', '--app', 'app', '--chat', chat.id, '--', `touch ${who}`);
      await cli('skill', 'publish', skillFolder('contended', { who: `${who} ${index}` }));
    };
    const viaServer = new Promise((resolve) => setTimeout(resolve, serverDelayMs)).then(() =>
      output(chat, 'touch server'),
    );
    await Promise.all([viaCli('one'), viaCli('two'), viaServer]);
    expect(await output(chat, 'cat log; ls one two server')).toBe('begin\nend\none\nserver\ntwo');
  }
  expect(await remote.skills.versions('contended')).toHaveLength(6);
  const store = await openStore({ dataDir });
  expect((await sql`pragma integrity_check`.execute(store.db)).rows).toEqual([{ integrity_check: 'ok' }]);
  await store.close();
}, 120_000);
