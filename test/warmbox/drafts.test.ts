import { expect, test } from 'vitest';
import { openBox } from '../support/box.js';
import { chatWith, output, publish } from '../support/chats.js';
import { skillFolder } from '../support/folders.js';

const box = await openBox();

test('a draft never runs its entrypoint by itself, and publishing it reaches an old chat', async () => {
  const chat = await chatWith(box, { entrypoints: { edited: 'touch "$SKILL_DATA_DIR/ran"' } });
  await chat.prepare();
  const draft = await box.skills.edit('edited');
  expect(await output(draft, 'ls . "$SKILL_DATA_DIR" | grep -v :')).toMatch(/^SKILL.md\nentrypoint.sh\s*$/);
  expect((await draft.publish()).created).toBe(false);
  await draft.files.write('entrypoint.sh', 'echo new');
  await output(draft, 'mkdir node_modules; touch node_modules/big');
  expect(await draft.check()).toMatchObject({ ok: true, firstRun: { log: 'new\n' } });
  expect(await box.skills.versions('edited')).toHaveLength(1);
  expect((await draft.publish({ note: 'From the draft' })).warnings).toEqual([expect.stringContaining('node_modules')]);
  expect((await chat.prepare()).steps).toMatchObject([{ status: 'ran', log: 'new\n' }]);

  await draft.files.write('scratch', '');
  await draft.discard();
  expect(await output(await box.skills.edit('edited'), 'ls')).toBe('SKILL.md\nentrypoint.sh');
  expect((await box.chats.list()).items).toHaveLength(1);
});

test('check runs on past the timeout, and tells of the time needed, processes left and a second run', async () => {
  const folder = skillFolder('checked', { 'entrypoint.sh': 'set -e; mkdir once; sleep 908 & sleep 1.2; echo end' });
  expect(await box.skills.check(folder, { setupTimeoutSeconds: 1 })).toMatchObject({
    ok: false,
    problems: [expect.stringContaining('metadata.setup-timeout')],
    firstRun: { status: 'ran', log: 'end\n' },
    secondRun: { status: 'failed' },
    leftRunning: ['sleep 908'],
  });
  await expect(box.skills.get('checked')).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

test("a preview says what an old chat's next turn would run, and saves nothing", async () => {
  const { app } = await chatWith(box, { startupScript: 'one', entrypoints: { kept: 'true' } });
  await publish(box, 'added', 'true');
  expect((await box.apps.preview({ id: app, startupScript: 'two', skills: ['kept', 'added'] })).steps).toMatchObject([
    { runs: true, reason: 'script changed' },
    { runs: false },
    { runs: true, skill: 'added' },
  ]);
  expect((await box.apps.get(app)).startupScript).toBe('one');
});
