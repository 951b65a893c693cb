import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openBox } from '../support/box.js';
import { change, chatWith, output, statuses } from '../support/chats.js';
import { tempFolder } from '../support/folders.js';

const dataDir = tempFolder();
const box = await openBox({ dataDir });

test("a folder of setup's that the chat moved comes back whole, and one that it only added to is setup's anew", async () => {
  const startupScript = 'mkdir -p template/deep stays; echo $RANDOM$RANDOM | tee template/deep/file > stays/file';
  const chat = await chatWith(box, { startupScript });
  const first = await output(chat, 'mv template mine; echo new | tee mine/new > stays/new; cat stays/file');
  await chat.reclaim();
  expect(await output(chat, 'cat mine/deep/file mine/new stays/new')).toBe(`${first}\nnew\nnew`);
  expect(await output(chat, 'cat stays/file')).not.toBe(first);
});

test('a version is deployed whole when it is bound again after a reclaim kept part of its folder', async () => {
  const chat = await chatWith(box, { entrypoints: { partial: 'true' } });
  await chat.files.write('skills/partial/out.txt', 'mine');
  await change(box, chat, { skills: [] });
  await chat.reclaim();
  await chat.prepare();
  await change(box, chat, { skills: ['partial'] });
  expect(statuses(await chat.prepare())).toEqual(['ran']);
});

test("a removed chat's id, messages and reclaimed files leave no trace in the database's files", async () => {
  const chat = box.chat((await chatWith(box)).app, 'canary-id');
  await chat.send('echo canary-bytes > file', { shell: true });
  await chat.reclaim();
  await chat.remove();
  const files = readdirSync(dataDir).filter((name) => /^warmbox.db(-wal)?$/.test(name));
  expect(files.filter((name) => readFileSync(join(dataDir, name)).includes('canary-'))).toEqual([]);
});
