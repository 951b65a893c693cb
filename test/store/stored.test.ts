import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openBox } from '../support/box.js';
import { output, statuses } from '../support/chats.js';
import { tempFolder } from '../support/folders.js';

// Each archive is a data folder as a release wrote it. None is ever changed: a new format gets a new archive.
test('a data folder of format 1 opens whole', async () => {
  const dataDir = tempFolder();
  execFileSync('tar', ['--xattrs', '-xpzf', join(import.meta.dirname, 'stored/format-1.tar.gz'), '-C', dataDir]);
  const box = await openBox({ dataDir, reclaimAfterSeconds: 1e12 });

  expect(await box.skills.versions('greet')).toMatchObject([
    { note: 'Says welcome', current: true },
    { note: 'Says hello' },
  ]);
  expect(await box.apps.get('plain')).toMatchObject({
    env: { MODE: 'stored' },
    secretNames: ['TOKEN'],
    network: 'none',
  });
  expect(await box.hosting.authenticate('wb_5ewUapNMLOWJSOpsuAM1bgSixkUc9zGm7WHG7pbZ61s')).toMatchObject({
    app: 'plain',
  });
  expect(await (await box.skills.edit('greet')).files.readText('unpublished')).toBe('draft');

  const chats = [
    ['plain', 'asleep', 'skipped', '[ $URL = db://stored-secret ]'],
    ['plain', 'reclaimed', 'ran', '[ $URL = db://stored-secret ]'],
    ['shared', 'asleep', 'skipped', '[ -e /opt/built ]'],
  ];
  for (const [app, id, status, check] of chats) {
    const chat = box.chat(app, id);
    expect((await chat.messages()).map(({ role }) => role)).toEqual(['user', 'assistant']);
    expect(await chat.history()).toHaveLength(1);
    expect(statuses(await chat.prepare())).toEqual([status, status]);
    expect(await output(chat, `${check} && echo more >> note && cat note skills/greet/greeting`)).toBe(
      `${app} ${id}\nmore\nwelcome`,
    );
  }
  expect((await box.chat('shared', 'new').prepare()).start).toBe('snapshot');
});
