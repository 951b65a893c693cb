import { expect, onTestFinished, test, vi } from 'vitest';
import { openBox } from '../support/box.js';
import { change, chatWith, output, publish, sleepers, statuses } from '../support/chats.js';
import { tempFolder } from '../support/folders.js';

const dataDir = tempFolder();
const box = await openBox({ dataDir });
const startupScript = 'cat /proc/sys/kernel/random/uuid > build';

test('50 new chats at once, through two owners, cause one build', async () => {
  const { app } = await chatWith(box, { snapshot: true, startupScript: `${startupScript}; sleep 0.5` });
  const second = await openBox({ dataDir });
  const chats = Array.from({ length: 50 }, (_, index) => (index % 2 ? box : second).chat(app, `chat-${index}`));
  const reports = await Promise.all(chats.map((chat) => chat.prepare()));
  expect(new Set(reports.map((report) => `${report.start} ${statuses(report)}`))).toEqual(
    new Set(['snapshot restored']),
  );
  expect(new Set(await Promise.all(chats.map((chat) => chat.files.readText('build')))).size).toBe(1);
  await second.close();
  await box.apps.remove(app);
}, 120_000);

test('by default, a secret that a startup script makes differs between chats', async () => {
  const chat = await chatWith(box, { startupScript });
  expect(await chat.files.readText('build')).not.toBe(await box.chat(chat.app, 'other').files.readText('build'));
});

test.each([
  ['echo tried >> tries; exit 2', 'failed', /startup script failed \(exit code 2\)/],
  ['echo tried >> tries; sleep 906 &', 'ran', /leaves a process running \(sleep 906\)/],
])('%j makes no snapshot: each chat runs it itself, and is told why', async (script, status, why) => {
  const { app } = await chatWith(box, { snapshot: true, startupScript: script });
  for (const chat of [box.chat(app, 'a'), box.chat(app, 'b')]) {
    expect(await chat.prepare()).toMatchObject({
      start: 'cold',
      steps: [{ status }],
      warnings: [expect.stringMatching(why)],
    });
    expect(await output(chat, 'cat tries')).toBe('tried');
  }
  expect(await box.apps.status(app)).toMatchObject({ snapshot: 'refused', reason: expect.stringMatching(why) });
});

test('a service with a wake command runs in each chat from the snapshot, with the exports', async () => {
  const chat = await chatWith(box, {
    snapshot: true,
    startupScript: `export MODE=fast; sleep 907 & echo 'sleep 907 &' >> $WARMBOX_ON_WAKE`,
  });
  expect(await chat.prepare()).toMatchObject({ start: 'snapshot', warnings: [] });
  expect([await sleepers(chat, 907), await output(chat, 'echo $MODE')]).toEqual([1, 'fast']);
});

test('Clear Chat and reclaim really run the scripts, and an old chat runs a new version itself', async () => {
  const chat = await chatWith(box, { snapshot: true, startupScript, entrypoints: { shared: 'mkdir once' } });
  const [, { key: first }] = (await chat.prepare()).steps;
  const builds = new Set([await chat.files.readText('build')]);
  await publish(box, 'shared', 'echo second');
  expect(statuses(await chat.prepare())).toEqual(['skipped', 'ran']);
  await box.skills.use('shared', first);
  expect(statuses(await chat.prepare())).toEqual(['skipped', 'ran']);

  const other = box.chat(chat.app, 'other');
  await other.files.write('mine', 'kept');
  await Promise.all([chat.clear(), other.reclaim()]);
  for (const again of [chat, other]) {
    const report = await again.prepare();
    expect([report.start, ...statuses(report)]).toEqual(['cold', 'ran', 'ran']);
    builds.add(await again.files.readText('build'));
  }
  expect(builds.size).toBe(3);
  expect(await other.files.readText('mine')).toBe('kept');
  expect((await box.chat(chat.app, 'new').files.list()).map(({ name }) => name)).not.toContain('mine');
});

test('gc keeps the snapshot that a sleeping chat stands on, and removes it once none does', async () => {
  const own = await openBox();
  const chat = await chatWith(own, { snapshot: true, startupScript });
  const build = await chat.files.readText('build');
  await chat.sleep();
  await change(own, chat, { env: { NEW: '1' } });
  expect(await own.gc()).toEqual({ sandboxes: 0, snapshots: 0, versions: 0, reclaimed: 0 });
  expect(await chat.files.readText('build')).toBe(build);
  await chat.remove();
  expect((await own.gc()).snapshots).toBe(1);
});

test('after 24 hours a snapshot is rebuilt in the background, while chats start from the old one', async () => {
  const own = await openBox();
  const chat = await chatWith(own, { snapshot: true, startupScript });
  const old = await chat.files.readText('build');
  const now = Date.now.bind(Date);
  const clock = vi.spyOn(Date, 'now').mockImplementation(() => now() + 25 * 3600_000);
  onTestFinished(() => clock.mockRestore());
  expect(await own.chat(chat.app, 'next').files.readText('build')).toBe(old);
  let count = 0;
  await expect
    .poll(() => own.chat(chat.app, `later-${count++}`).files.readText('build'), { timeout: 30_000, interval: 300 })
    .not.toBe(old);
});
