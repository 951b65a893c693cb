import { expect, test } from 'vitest';
import { openBox } from '../support/box.js';
import { change, chatWith, output, publish, statuses } from '../support/chats.js';
import { tempFolder } from '../support/folders.js';

const box = await openBox();
const soon = { timeout: 30_000 };

test.each([{ spares: 1 }, { snapshot: true }, { spares: 1, snapshot: true }])(
  'with %j, a changed script, version, env value or secret never gets a stale sandbox',
  async (ahead) => {
    const startupScript = (word) => `echo ${word} $MODE \${#TOKEN} > seen`;
    const settings = { startupScript: startupScript('old'), env: { MODE: 'a' }, secrets: { TOKEN: 'four' } };
    const chat = await chatWith(box, { ...ahead, ...settings, entrypoints: { fresh: 'echo v1 >> /workspace/seen' } });
    const changes = [
      [() => change(box, chat, { startupScript: startupScript('new') }), 'new a 4\nv1'],
      [() => publish(box, 'fresh', 'echo v2 >> /workspace/seen'), 'new a 4\nv2'],
      [() => change(box, chat, { env: { MODE: 'b' } }), 'new b 4\nv2'],
      [() => change(box, chat, { secrets: { TOKEN: 'longer' } }), 'new b 6\nv2'],
    ];
    for (const [index, [apply, seen]] of changes.entries()) {
      expect((await box.apps.warm(chat.app)).start).toBe(ahead.spares ? 'spare' : 'snapshot');
      await apply();
      expect(await output(box.chat(chat.app, `chat-${index}`), 'cat seen')).toBe(seen);
    }
    await box.apps.remove(chat.app);
  },
);

test('spares are refilled after a new chat, and dropped when the app no longer wants them', async () => {
  const chat = await chatWith(box, { spares: 2, startupScript: 'true' });
  expect((await chat.prepare()).start).toBe('cold');
  await expect.poll(async () => (await box.apps.status(chat.app)).spares.ready, soon).toBe(2);
  expect((await box.chat(chat.app, 'next').prepare()).start).toBe('spare');
  await expect.poll(async () => (await box.apps.status(chat.app)).spares.ready, soon).toBe(2);
  await change(box, chat, { spares: 0 });
  await expect.poll(async () => (await box.overview()).sandboxes.spare, soon).toBe(0);
});

test('a new chat takes over the spare that is being set up, and sees its log from the start', async () => {
  const chat = await chatWith(box, { spares: 1, startupScript: 'echo early; date +%s%3N > began; sleep 3; echo late' });
  const warming = box.apps.warm(chat.app);
  await new Promise((resolve) => setTimeout(resolve, 500));
  const events = [];
  const report = await chat.prepare({ onEvent: (event) => events.push(event) });
  expect(report).toMatchObject({ start: 'spare', steps: [{ status: 'ran', log: 'early\nlate\n' }] });
  expect(events.map(({ text = '' }) => text).join('')).toBe('early\nlate\n');
  expect(events.filter(({ type }) => type === 'step-end')).toHaveLength(1);
  await warming;
});

test('a spare whose step failed is never handed out, and the app says why', async () => {
  const chat = await chatWith(box, { spares: 1, startupScript: 'echo tried >> tries; echo broken; exit 4' });
  expect(await box.apps.warm(chat.app)).toMatchObject({
    start: 'cold',
    reason: expect.stringContaining('the startup script failed (exit code 4)'),
    failedSteps: [{ log: 'broken\n' }],
  });
  const report = await chat.prepare();
  expect([report.start, ...statuses(report)]).toEqual(['cold', 'failed']);
  expect(await output(chat, 'cat tries')).toBe('tried');
});

test('a spare outlives the process that warmed it, unless sleep would end a process of its setup', async () => {
  const dataDir = tempFolder();
  const first = await openBox({ dataDir });
  const quiet = await chatWith(first, { spares: 1, startupScript: 'echo set up' });
  const serving = await chatWith(first, { spares: 1, startupScript: 'sleep 905 &' });
  await Promise.all([first.apps.warm(quiet.app), first.apps.warm(serving.app)]);
  await first.close();
  const second = await openBox({ dataDir });
  expect(await second.chat(quiet.app, 'a').prepare()).toMatchObject({
    start: 'spare',
    steps: [{ status: 'ran', log: 'set up\n' }],
  });
  expect((await second.chat(serving.app, 'a').prepare()).start).toBe('cold');
});
