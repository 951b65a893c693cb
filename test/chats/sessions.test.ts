import { expect, test } from 'vitest';
import { openBox } from '../support/box.js';
import { change, chatWith, output, statuses, statusOf } from '../support/chats.js';
import { skillFolder, tempFolder } from '../support/folders.js';

const soon = { timeout: 20_000 };

test('an idle chat sleeps, but not while a command, process or terminal runs past the idle time', async () => {
  const box = await openBox({ idleSleepSeconds: 0.3 });
  const chat = await chatWith(box);
  expect(await output(chat, 'sleep 1; echo awake')).toBe('awake');
  await expect.poll(() => statusOf(box, chat), soon).toBe('asleep');
  const id = await chat.spawn('sleep 1; echo done; sleep 900');
  await new Promise((resolve) => setTimeout(resolve, 1200));
  const terminal = await chat.terminal();
  await chat.process(id).kill();
  expect(await chat.process(id).wait()).toMatchObject({ exitCode: 143 });
  await new Promise((resolve) => setTimeout(resolve, 800));
  expect(await statusOf(box, chat)).toBe('awake');
  await terminal.close();
  await expect.poll(() => statusOf(box, chat), soon).toBe('asleep');
});

test('past the cap the least recently used sleeps first, and a busy one never does', async () => {
  const box = await openBox({ maxAwake: 3 });
  const busy = await chatWith(box);
  const id = await busy.spawn('cat');
  const [a, b, c] = ['a', 'b', 'c'].map((name) => box.chat(busy.app, name));
  for (const chat of [a, b, a, c]) await chat.prepare();
  await expect
    .poll(() => Promise.all([busy, a, b, c].map((chat) => statusOf(box, chat))), soon)
    .toEqual(['awake', 'awake', 'asleep', 'awake']);
  await busy.process(id).write('alive', { end: true });
  expect((await busy.process(id).wait()).stdout).toBe('alive');
});

test('an idle chat is reclaimed by itself, with its files; a draft never is', async () => {
  const box = await openBox({ idleSleepSeconds: 0.1, reclaimAfterSeconds: 1 });
  await box.skills.publish(skillFolder('drafted'));
  const draft = await box.skills.edit('drafted');
  await output(draft, 'touch /opt/installed');
  const chat = await chatWith(box, { startupScript: 'true' });
  await chat.files.write('mine', 'kept');
  await expect.poll(() => statusOf(box, chat), soon).toBe('reclaimed');
  expect(statuses(await chat.prepare())).toEqual(['ran']);
  expect(await chat.files.readText('mine')).toBe('kept');
  expect(await output(draft, 'ls /opt/installed')).toBe('/opt/installed');
});

test('files wake a chat without running a step, and the next command prepares it', async () => {
  const box = await openBox();
  const chat = await chatWith(box, { startupScript: 'echo one > file' });
  expect(await chat.files.readText('file')).toBe('one\n');
  await chat.sleep();
  await change(box, chat, { startupScript: 'echo two > file' });
  expect(await chat.files.readText('file')).toBe('one\n');
  expect(await output(chat, 'cat file')).toBe('two');
  expect((await chat.history()).map(({ start }) => start)).toEqual(['cold', 'wake']);
});

test('Clear Chat cuts a running setup short', async () => {
  const box = await openBox();
  const chat = await chatWith(box, { startupScript: 'echo go; sleep 900', setupTimeoutSeconds: 600 });
  let clearing;
  const turn = chat.prepare({
    onEvent({ type }) {
      if (type === 'step-log') clearing = chat.clear();
    },
  });
  await expect(turn).rejects.toMatchObject({ code: 'SANDBOX_UNAVAILABLE' });
  await clearing;
  expect(await statusOf(box, chat)).toBe('empty');
});

test('a chat that another owner holds is busy until that owner lets go, and then has its files', async () => {
  const dataDir = tempFolder();
  const first = await openBox({ dataDir });
  const chat = await chatWith(first, { startupScript: 'echo ran >> runs' });
  await chat.prepare();
  const impatient = await openBox({ dataDir, busyWaitSeconds: 0.2 });
  await expect(impatient.chat(chat.app, chat.id).prepare()).rejects.toMatchObject({ code: 'CHAT_BUSY' });
  const waiting = output((await openBox({ dataDir })).chat(chat.app, chat.id), 'cat runs');
  await first.close();
  expect(await waiting).toBe('ran');
  await expect(chat.prepare()).rejects.toThrow('closed');
});

test("a change by another process counts on the very next turn, and closing ends this one's commands", async () => {
  const dataDir = tempFolder();
  const box = await openBox({ dataDir });
  const chat = await chatWith(box, { startupScript: 'true' });
  await chat.prepare();
  await change(await openBox({ dataDir }), chat, { startupScript: 'echo other' });
  expect((await chat.prepare()).steps).toMatchObject([{ status: 'ran', log: 'other\n' }]);
  const result = await chat.exec('echo go; sleep 900', { onOutput: () => void box.close() });
  expect(result).toMatchObject({ stdout: 'go\n', exitCode: 137, reason: 'its sandbox was stopped' });
});

test.each([{}, { snapshot: true }, { spares: 1 }])(
  'with %j, removing and closing wait for no setup or queued call',
  async (ahead) => {
    const box = await openBox();
    const chat = await chatWith(box, { ...ahead, startupScript: 'sleep 900', setupTimeoutSeconds: 600 });
    for (const end of [() => chat.remove(), () => box.close()]) {
      const calls = [chat.prepare(), chat.exec('true')].map((call) => call.catch(({ code }) => code));
      await new Promise((resolve) => setTimeout(resolve, 300));
      await end();
      expect(await Promise.all(calls)).toEqual(['SANDBOX_UNAVAILABLE', 'SANDBOX_UNAVAILABLE']);
    }
  },
);

test("overlapping sends each keep their own end user's variables", async () => {
  const chat = await chatWith(await openBox());
  const send = (who) =>
    chat.send('echo $WHO', {
      shell: true,
      env: { WHO: who },
      onEvent: ({ type }) => type === 'prepared' && chat.prepare({ env: { WHO: 'third' } }),
    });
  const replies = await Promise.all([send('first'), send('second')]);
  expect(replies.map(({ reply }) => reply.parts[0].output)).toEqual([
    expect.stringContaining('first'),
    expect.stringContaining('second'),
  ]);
});

test('a cancelled setup does not make the next one run wake commands', async () => {
  const chat = await chatWith(await openBox(), {
    startupScript: `echo 'touch woken' >> $WARMBOX_ON_WAKE`,
    entrypoints: { second: '[ -e tried ] || { touch tried; echo go; sleep 900; }' },
  });
  const cancel = new AbortController();
  const onEvent = ({ type }) => type === 'step-log' && cancel.abort(new Error('my own reason'));
  await expect(chat.prepare({ signal: cancel.signal, onEvent })).rejects.toMatchObject({ code: 'CANCELLED' });
  expect(await output(chat, 'ls woken 2>/dev/null; true')).toBe('');
});

test('endTurn also ends a turn that is still waiting for another', async () => {
  const chat = await chatWith(await openBox(), { startupScript: 'sleep 0.3' });
  const turns = [chat.prepare(), chat.prepare({ env: { WHO: 'queued' } })];
  await chat.endTurn();
  await Promise.all(turns);
  expect(await output(chat, 'echo "[$WHO]"')).toBe('[]');
});
