import { expect, test } from 'vitest';
import { openBox } from '../support/box.js';
import { chatWith, output, sleepers, statuses, statusOf } from '../support/chats.js';

const box = await openBox();
const keepsSoftware = (await box.info()).driver !== 'kubernetes';

test('five sleeps lose no file, and state.json claims only what is still there', async () => {
  const chat = await chatWith(box, { startupScript: 'mkdir -p /opt/tool' });
  await chat.prepare();
  for (let round = 1; round <= 5; round++) {
    await chat.files.write(`notes/${round}`, `${round}`);
    await output(chat, `echo ${round} >> ~/home-notes`);
    await chat.sleep();
    expect(await statusOf(box, chat)).toBe('asleep');
    const report = await chat.prepare();
    expect([report.start, ...statuses(report)]).toEqual(['wake', keepsSoftware ? 'skipped' : 'ran']);
  }
  expect(await output(chat, 'ls -d /opt/tool; cat notes/* ~/home-notes')).toBe('/opt/tool\n123451\n2\n3\n4\n5');
}, 120_000);

test("a step's processes live on; after a sleep they are back through $WARMBOX_ON_WAKE, or the report says that they ended", async () => {
  const chat = await chatWith(box, {
    startupScript: 'sleep 901 &',
    entrypoints: { service: `sleep 902 & echo 'sleep 902 &' >> "$WARMBOX_ON_WAKE"` },
  });
  expect(statuses(await chat.prepare())).toEqual(['ran', 'ran']);
  expect([await sleepers(chat, 901), await sleepers(chat, 902)]).toEqual([1, 1]);
  await chat.sleep();
  const { warnings } = await chat.prepare();
  expect(warnings).toEqual(keepsSoftware ? [expect.stringMatching(/Sleep ended .* startup script .*sleep 901/)] : []);
  expect([await sleepers(chat, 901), await sleepers(chat, 902)]).toEqual([keepsSoftware ? 0 : 1, 1]);
});

test("reclaim runs every script again and keeps the chat's own files, twice over", async () => {
  const chat = await chatWith(box, {
    startupScript: 'echo made > by-setup; echo made > edited; echo $RANDOM$RANDOM > nonce',
    entrypoints: { keeper: 'echo run >> "$SKILL_DATA_DIR/runs"' },
  });
  await chat.prepare({ files: [{ name: 'sent.txt', data: 'sent' }] });
  await output(
    chat,
    'echo mine > edited; echo home > ~/file; mkdir -p ~/.cache /opt/junk; echo x > ~/.cache/x; ln -s /etc/passwd link',
  );
  for (const runs of ['run\nrun', 'run\nrun\nrun']) {
    const nonce = await chat.files.readText('nonce');
    await chat.reclaim();
    expect(await statusOf(box, chat)).toBe('reclaimed');
    const report = await chat.prepare();
    expect([report.start, ...statuses(report)]).toEqual(['cold', 'ran', 'ran']);
    expect(await output(chat, 'cat by-setup edited ~/file user_files/sent.txt; readlink link')).toBe(
      'made\nmine\nhome\nsent/etc/passwd',
    );
    expect(await output(chat, 'cat .skill-data/keeper/runs; ls -d ~/.cache/x /opt/junk 2>/dev/null; true')).toBe(runs);
    expect(await chat.files.readText('nonce')).not.toBe(nonce);
  }
});

test("a sandbox sees no other chat's files or processes, nothing of the host's environment, and cannot change its guest", async () => {
  process.env.HOST_CANARY = 'host-canary';
  const one = await chatWith(box);
  const other = box.chat(one.app, 'other');
  await output(one, 'for folder in /workspace ~ /tmp /usr/local; do echo x > $folder/canary; done; sleep 903 &');
  expect(await output(other, 'ls /workspace/canary ~/canary /tmp/canary /usr/local/canary 2>/dev/null; true')).toBe('');
  expect(await sleepers(other, 903)).toBe(0);
  expect(await output(other, 'env; cat /proc/[0-9]*/environ 2>/dev/null; true')).not.toContain('host-canary');
  expect((await other.exec('touch /.warmbox/x || echo x >> /.warmbox/guest.cjs')).exitCode).not.toBe(0);
  await other.remove();
  expect((await box.chats.list({ app: one.app })).items.map(({ id }) => id)).toEqual(['first']);
});

test('a terminal is a real one, with a size that follows and an exit code', async () => {
  const chat = await chatWith(box, { secrets: { TOKEN: 'terminal-secret' } });
  const terminal = await chat.terminal({ cols: 91, rows: 17 });
  let screen = '';
  const reading = (async () => {
    for await (const data of terminal.output) screen += Buffer.from(data);
  })();
  await terminal.write('stty size; echo "<$TOKEN>"\n');
  await expect.poll(() => screen, { timeout: 20_000 }).toMatch(/17 91\s+<\*\*\*>/);
  terminal.resize(60, 20);
  await terminal.write('until [ "$(stty size)" = "20 60" ]; do sleep 0.1; done; exit 5\n');
  expect(await terminal.exited).toBe(5);
  await reading;
});

test('a spare has run its own scripts, and goes to exactly one chat', async () => {
  const chat = await chatWith(box, { spares: 1, startupScript: 'echo $RANDOM$RANDOM$RANDOM > secret; echo done' });
  expect(await box.apps.warm(chat.app)).toMatchObject({ start: 'spare', spares: { ready: 1, wanted: 1 } });
  const other = box.chat(chat.app, 'other');
  const reports = await Promise.all([chat.prepare(), other.prepare()]);
  expect(reports.map(({ start }) => start)).toContain('spare');
  for (const { steps } of reports) expect(steps).toMatchObject([{ status: 'ran', log: 'done\n' }]);
  expect(await chat.files.readText('secret')).not.toBe(await other.files.readText('secret'));
});

test("chats from one snapshot share its setup and not each other's writes, or are told why there is none", async () => {
  const chat = await chatWith(box, {
    snapshot: true,
    startupScript: 'echo $RANDOM$RANDOM > /opt/built; echo base > file',
  });
  const other = box.chat(chat.app, 'other');
  for (const report of [await chat.prepare(), await other.prepare()]) {
    expect([report.start, ...statuses(report)]).toEqual(keepsSoftware ? ['snapshot', 'restored'] : ['cold', 'ran']);
    expect(report.warnings).toEqual(keepsSoftware ? [] : [expect.stringContaining('makes no snapshots')]);
  }
  expect((await output(chat, 'cat /opt/built')) === (await output(other, 'cat /opt/built'))).toBe(keepsSoftware);
  await output(chat, 'echo mine >> file; rm /opt/built');
  expect(await output(other, 'cat file; ls /opt/built')).toBe('base\n/opt/built');
});
