import { expect, test } from 'vitest';
import { skillFolder } from '../support/folders.js';
import { codeOf, eventually, newChat, screenOf, unique } from './context.js';

export function skillContract(context) {
  test('a skill is published, compared, rolled back, exported and removed', async () => {
    const { skills } = context.box;
    const name = unique('report');
    const first = await skills.publish(skillFolder(name, { 'a.txt': 'one\n' }), { note: 'first & 最初 + ?' });
    const second = await skills.publish(skillFolder(name, { 'a.txt': 'two\n' }));
    expect(first).toEqual({ name, versionId: expect.stringMatching(/^[0-9a-f]{24}$/), created: true, warnings: [] });
    expect(await skills.versions(name)).toMatchObject([
      { versionId: second.versionId, current: true },
      { versionId: first.versionId, current: false, note: 'first & 最初 + ?' },
    ]);
    expect(await skills.diff(name, first.versionId, second.versionId)).toEqual([
      { path: 'a.txt', change: 'changed', patch: expect.stringContaining('+two') },
    ]);

    expect(await skills.use(name, first.versionId)).toBeUndefined();
    expect(await skills.get(name)).toMatchObject({ name, versionId: first.versionId, versionCount: 2 });

    const zip = await skills.export(name, second.versionId);
    expect(zip).toBeInstanceOf(Uint8Array);
    const again = await skills.publish({ fileName: `${name}.zip`, data: new Blob([zip]) });
    expect(again).toMatchObject({ versionId: second.versionId, created: false });
    const bundle = await skills.export(name, undefined, { layout: 'fastgpt' });
    expect(Buffer.from(bundle).includes(`skills/${name}/SKILL.md`)).toBe(true);

    await skills.remove(name);
    expect(await codeOf(() => skills.get(name))).toBe('NOT_FOUND');
  });

  test('skills are listed in pages, without unlisted versions', async () => {
    const { skills } = context.box;
    for (const name of ['zz1', 'zz2', 'zz3']) await skills.create(name, { template: 'plain' });
    await skills.publish(skillFolder('zz0'), { listed: false });
    const names = async (page) => (await skills.list(page)).map((skill) => skill.name);
    expect(await names({ after: 'zz', limit: 2 })).toEqual(['zz1', 'zz2']);
    expect(await names({ after: 'zz2' })).toEqual(['zz3']);
  });

  test.each(['报告 100%', 'a?b#c', '~', '%2F'])('a skill can be named %s', async (name) => {
    await context.box.skills.publish(skillFolder('plain'), { name });
    expect((await context.box.skills.get(name)).name).toBe(name);
  });

  test('check runs the entrypoint with its variables, and stores nothing', async () => {
    const name = unique('checked');
    const events = [];
    const report = await context.box.skills.check(skillFolder(name, { 'entrypoint.sh': 'echo $MODE $TOKEN; exit 4' }), {
      env: { MODE: 'fast' },
      secrets: { TOKEN: 'very-secret-value' },
      onEvent: (event) => events.push(event.type),
    });
    expect(report).toMatchObject({
      name,
      ok: false,
      firstRun: { exitCode: 4, log: expect.stringMatching(/^fast \*\*\*/) },
    });
    expect(events).toContain('step-end');
    expect(await codeOf(() => context.box.skills.get(name))).toBe('NOT_FOUND');
  });

  test('a draft is edited, checked, published and discarded', async () => {
    const { skills } = context.box;
    const { name, versionId } = await skills.publish(skillFolder(unique('draft'), { 'entrypoint.sh': 'touch ran' }));
    const draft = await skills.edit(name);
    expect(draft.name).toBe(name);
    expect((await draft.exec('ls')).stdout.split('\n').sort()).toEqual(['', 'SKILL.md', 'entrypoint.sh']);

    await draft.files.write('entrypoint.sh', 'echo edited');
    await draft.files.write('scratch', '');
    await draft.files.remove('scratch');
    expect(await draft.files.readText('entrypoint.sh')).toBe('echo edited');
    expect((await draft.files.list()).map((entry) => entry.name).sort()).toEqual(['SKILL.md', 'entrypoint.sh']);
    const terminal = await draft.terminal();
    const screen = screenOf(terminal);
    await terminal.write('bash entrypoint.sh\n');
    await eventually(screen.text).toContain('edited');
    await terminal.close();

    expect(await draft.check()).toMatchObject({ ok: true, firstRun: { log: expect.stringContaining('edited') } });
    const published = await draft.publish({ note: 'from the draft' });
    expect(published.versionId).not.toBe(versionId);
    expect((await skills.versions(name))[0]).toMatchObject({ versionId: published.versionId, note: 'from the draft' });

    await draft.files.write('unsaved', 'x');
    await draft.discard();
    expect(await codeOf(async () => (await skills.edit(name)).files.read('unsaved'))).toBe('NOT_FOUND');
  });

  test("a new version finds what the old one kept in the skill's data folder", async () => {
    const name = unique('keeper');
    await context.box.skills.publish(skillFolder(name, { 'entrypoint.sh': 'echo kept > "$SKILL_DATA_DIR/note"' }));
    const chat = await newChat(context.box, { skills: [name] });
    await chat.prepare();
    await context.box.skills.publish(skillFolder(name, { 'entrypoint.sh': 'cat "$SKILL_DATA_DIR/note"' }));
    expect((await chat.prepare()).steps).toMatchObject([{ status: 'ran', log: expect.stringContaining('kept') }]);
  });
}
