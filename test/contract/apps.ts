import { expect, test } from 'vitest';
import { codeOf, newChat, statuses, unique } from './context.js';

export function appContract(context) {
  test('an app is saved, shown without its secrets, previewed, listed and removed', async () => {
    const { apps } = context.box;
    const id = unique('分析');
    const saved = await apps.save({ id, startupScript: 'true', env: { A: '1' }, secrets: { TOKEN: 'hidden-value' } });
    expect(saved).toMatchObject({ id, env: { A: '1' }, secretNames: ['TOKEN'], network: 'public' });
    expect({ ...(await apps.get(id)), warnings: saved.warnings }).toEqual(saved);
    expect((await apps.save({ id, startupScript: 'true' })).secretNames).toEqual(['TOKEN']);
    expect((await apps.preview({ id, startupScript: 'false' })).steps).toMatchObject([{ kind: 'startup', runs: true }]);
    expect((await apps.get(id)).startupScript).toBe('true');

    const listed = await apps.list({ after: '分', limit: 1 });
    expect(listed.map((app) => app.id)).toEqual([id]);
    expect(JSON.stringify([saved, listed])).not.toContain('hidden-value');
    expect(await apps.remove(id)).toBeUndefined();
    expect(await codeOf(() => apps.get(id))).toBe('NOT_FOUND');
  });

  test('a warmed app starts its next chat from a spare', async () => {
    const chat = await newChat(context.box, { startupScript: 'echo set up', spares: 1 });
    expect(await context.box.apps.warm(chat.app)).toMatchObject({ start: 'spare', spares: { ready: 1, wanted: 1 } });
    expect((await context.box.apps.status(chat.app)).start).toBe('spare');
    expect(await chat.prepare()).toMatchObject({ start: 'spare', steps: [{ status: 'ran' }] });
    await context.box.apps.remove(chat.app);
  });

  test('any text is a chat id, and each is a chat of its own', async () => {
    const ids = [
      '.',
      '..',
      '~.',
      '~',
      'a/b',
      'a%2Fb',
      '%2e%2e',
      '../x',
      'a b+c?d#e',
      '🙂',
      'line\nbreak',
      '语'.repeat(256),
    ];
    const { app } = await newChat(context.box);
    for (const id of ids) await context.box.chat(app, id).files.write('id', id);
    for (const id of ids) expect(await context.box.chat(app, id).files.readText('id')).toBe(id);

    const listed = [];
    let cursor;
    do {
      const page = await context.box.chats.list({ app, cursor, limit: 5 });
      listed.push(...page.items.map((chat) => chat.id));
      cursor = page.nextCursor;
    } while (cursor);
    expect(listed.sort()).toEqual(ids.sort());
    expect((await context.box.chats.list({ app, idPrefix: 'a%' })).items).toMatchObject([{ id: 'a%2Fb' }]);
    await context.box.apps.remove(app);
  });

  test('an ad hoc chat carries its own settings', async () => {
    const settings = { startupScript: 'export MODE=own' };
    const chat = await context.box.chats.adHoc(settings, 'kept/one');
    expect([chat.app, chat.id]).toEqual(['_run', 'kept/one']);
    expect((await chat.exec('echo $MODE')).stdout).toBe('own\n');
    expect(statuses(await (await context.box.chats.adHoc(settings, 'kept/one')).prepare())).toEqual(['skipped']);

    const temporary = await context.box.chats.adHoc({ env: { MODE: 'brief' } });
    expect((await temporary.exec('echo $MODE')).stdout).toBe('brief\n');
    await temporary.remove();
  });

  test('a key is shown once, listed and revoked', async () => {
    const { keys } = context.box;
    const { app } = await newChat(context.box);
    const { id, key } = await keys.create({ name: 'widget', app });
    const listed = async () => (await keys.list()).find((entry) => entry.id === id);
    expect(await listed()).toEqual({ id, name: 'widget', app, createdAt: expect.any(Number) });
    expect(JSON.stringify(await keys.list())).not.toContain(key);
    await keys.revoke(id);
    expect((await listed()).revokedAt).toBeGreaterThan(0);
  });

  test('info, the overview and gc describe the whole', async () => {
    const chat = await newChat(context.box, { startupScript: 'exit 9' });
    const { id: turnId } = await chat.prepare();
    expect(await context.box.info()).toEqual({
      version: expect.any(String),
      driver: expect.any(String),
      model: 'scripted',
    });
    const overview = await context.box.overview();
    expect(overview.sandboxes.awake).toBeGreaterThan(0);
    expect(overview.failingSteps.find(({ app }) => app === chat.app)).toMatchObject({ turnId, step: { exitCode: 9 } });
    expect(await context.box.gc()).toMatchObject({ reclaimed: 0, versions: 0 });
  });
}
