import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { openBox } from '../support/box.js';
import { change, chatWith, output, publish, statuses } from '../support/chats.js';
import { skillFolder } from '../support/folders.js';

const box = await openBox();
const hashOf = (text) => `sha256:${createHash('sha256').update(text).digest('hex')}`;

test('each script runs once: until it is edited, a version is published, or the chat is cleared', async () => {
  const entrypoint = (word) => `echo ${word} >> /workspace/runs`;
  const chat = await chatWith(box, { startupScript: 'echo start >> runs', entrypoints: { walk: entrypoint('v1') } });
  const first = await chat.prepare();
  expect([first.start, ...statuses(first)]).toEqual(['cold', 'ran', 'ran']);
  const second = await chat.prepare();
  expect([second.start, ...statuses(second)]).toEqual(['warm', 'skipped', 'skipped']);
  expect(second.savedMs).toBeGreaterThan(0);

  await change(box, chat, { startupScript: 'echo edited >> runs' });
  expect((await chat.prepare()).steps).toMatchObject([
    { status: 'ran', reason: 'script changed' },
    { status: 'skipped' },
  ]);

  const { versionId } = await publish(box, 'walk', entrypoint('v2'));
  expect((await chat.prepare()).steps).toMatchObject([
    { status: 'skipped' },
    { status: 'ran', reason: 'new version', key: versionId },
  ]);
  expect(await output(chat, 'cat runs')).toBe('start\nv1\nedited\nv2');
  expect(await output(chat, 'readlink skills/walk')).toBe(`/workspace/projects/${versionId}`);
  const state = { sandboxEntrypointHash: hashOf('echo edited >> runs'), skillEntrypoints: [versionId] };
  expect(await chat.state()).toMatchObject(state);
  expect(JSON.parse(await output(chat, 'cat ~/.fastgpt/agent-skill-entrypoints/state.json'))).toMatchObject(state);
  expect(await chat.history()).toHaveLength(4);

  await chat.clear();
  expect(await chat.state()).toBeNull();
  expect(await chat.history()).toEqual([]);
  expect(statuses(await chat.prepare())).toEqual(['ran', 'ran']);
  expect(await output(chat, 'cat runs')).toBe('edited\nv2');
});

test('a version that is bound again is deployed afresh, and its data folder outlives versions', async () => {
  const script = (word) => `mkdir made-once && echo ${word} >> "$SKILL_DATA_DIR/log"`;
  const chat = await chatWith(box, { entrypoints: { back: script('one') } });
  const [{ key: one }] = (await chat.prepare()).steps;
  await publish(box, 'back', script('two'));
  await chat.prepare();
  await box.skills.use('back', one);
  expect((await chat.prepare()).steps).toMatchObject([{ key: one, status: 'ran' }]);
  expect(await output(chat, 'cat .skill-data/back/log')).toBe('one\ntwo\none');

  await output(chat, `rm -rf projects/${one}`);
  expect((await chat.prepare()).steps).toMatchObject([{ status: 'ran', reason: 'deployed again' }]);
  await change(box, chat, { skills: [] });
  expect((await chat.prepare()).steps).toEqual([]);
  expect(await output(chat, `ls skills; ls -d projects/${one}`)).toBe(`projects/${one}`);
  expect((await chat.state()).skillEntrypoints).toEqual([]);
});

test('a pinned version stays, and of two skills with one name the earlier binding has the link', async () => {
  const manifest = '---\nname: twin\ndescription: Twin.\n---\n';
  const pinned = await box.skills.publish(skillFolder('a', { 'SKILL.md': manifest, who: 'pinned' }), { name: 'a' });
  await box.skills.publish(skillFolder('a', { 'SKILL.md': manifest, who: 'later' }), { name: 'a' });
  await box.skills.publish(skillFolder('b', { 'SKILL.md': manifest, who: 'b' }), { name: 'b' });
  const chat = await chatWith(box, { skills: [`a@${pinned.versionId}`, 'b'] });
  const report = await chat.prepare();
  expect(report.steps).toEqual([]);
  expect(report.warnings).toEqual([expect.stringContaining('Two skills are named')]);
  expect(await output(chat, `cat skills/${report.skills[0].name}/who`)).toBe('pinned');
});

test('turns that arrive together wait for one setup, a failing one too', async () => {
  const chat = await chatWith(box, {
    startupScript: 'echo ok >> runs',
    entrypoints: { together: 'echo bad >> /workspace/runs; exit 1' },
  });
  const reports = await Promise.all([1, 2, 3, 4].map(() => chat.prepare()));
  expect(reports.map((report) => statuses(report).join())).toEqual(['ran,failed', ...Array(3).fill('skipped,failed')]);
  expect(await output(chat, 'cat runs')).toBe('ok\nbad');
});

test('state.json deleted, empty, corrupt, a folder or a FIFO: everything runs again and it is rewritten', async () => {
  const chat = await chatWith(box, { startupScript: 'true', entrypoints: { stateless: 'true' } });
  await chat.prepare();
  const state = await chat.state();
  for (const damage of [
    'true',
    ': > $f',
    'echo "{\\"skillEntry" > $f',
    'echo [] > $f',
    'mkdir -p $f/in',
    'mkfifo $f',
  ]) {
    await output(chat, `f=~/.fastgpt/agent-skill-entrypoints/state.json; rm -rf $f; ${damage}`);
    expect(await chat.state(), damage).toBeNull();
    expect(statuses(await chat.prepare()), damage).toEqual(['ran', 'ran']);
    expect(await chat.state()).toMatchObject({
      sandboxEntrypointHash: state.sandboxEntrypointHash,
      skillEntrypoints: state.skillEntrypoints,
    });
  }
});
