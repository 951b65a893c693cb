import { expect, test } from 'vitest';
import { openBox } from '../support/box.js';
import { chatWith, output, sleepers } from '../support/chats.js';

const box = await openBox();
const limits = { processes: 64 };

test('a flood that outlives its command is ended for the next one, and other background work is not', async () => {
  const chat = await chatWith(box, { limits });
  await chat.exec('sleep 555 &');
  await chat.exec(`perl -e 'close STDOUT; close STDERR; $first = $$; fork for 1..8; sleep($$ == $first ? 1 : 999)'`);
  expect(await chat.exec('echo a | cat')).toMatchObject({
    stdout: 'a\n',
    stderr: '',
    warnings: [expect.stringMatching(/process limit, so \d+ processes \(perl\)/)],
  });
  expect(await sleepers(chat, 555)).toBe(1);
});

test('a fork bomb in the background does not cost the chat its next commands', async () => {
  const chat = await chatWith(box, { limits });
  await chat.exec('echo kept > file; bomb() { bomb | bomb & }; bomb');
  expect(await output(chat, 'cat file | cat')).toBe('kept');
});

test('many background processes within the limit live on', async () => {
  const chat = await chatWith(box, { limits });
  await chat.exec('for i in $(seq 35); do sleep 556 & done');
  expect(await sleepers(chat, 556)).toBe(35);
});

test('a flood of threads in one process is ended too', async () => {
  const chat = await chatWith(box, { limits });
  const flood =
    'import threading, time\ntry:\n while 1: threading.Thread(target=time.sleep, args=[99]).start()\nexcept RuntimeError: open("full", "w")';
  await chat.exec(`mkfifo full; python3 -c '${flood}' >&- 2>&- & : <full`);
  expect(await chat.exec('echo a | cat')).toMatchObject({
    stdout: 'a\n',
    warnings: [expect.stringContaining('python3')],
  });
});
