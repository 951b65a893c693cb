import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openBox } from '../support/box.js';
import { change, chatWith, output, publish, sleepers, statuses } from '../support/chats.js';
import { Model, turnArbitrary } from './dedup-model.js';

const box = await openBox();

test('a real sandbox runs exactly what the model does', async () => {
  const scriptOf = (name) => `echo ${name} >> /workspace/runs; [ "$FAILING" != ${name} ]`;
  const bindings = {};
  for (const name of ['a1', 'a2', 'b1', 'b2'])
    bindings[name] = `${name[0]}@${(await publish(box, name[0], scriptOf(name))).versionId}`;
  await fc.assert(
    fc.asyncProperty(fc.array(turnArbitrary, { minLength: 8, maxLength: 12 }), async (turns) => {
      const chat = await chatWith(box);
      const model = new Model();
      for (const turn of turns) {
        if (turn.before === 'clear') await chat.clear();
        if (turn.before === 'sleep') await chat.sleep();
        if (turn.before === 'delete state') await output(chat, 'rm -rf ~/.fastgpt');
        if (turn.before === 'delete folders') await output(chat, 'rm -rf projects');
        await change(box, chat, {
          startupScript: turn.script && scriptOf(turn.script),
          skills: turn.bound.map((name) => bindings[name]),
          env: { FAILING: turn.failing.join() },
        });
        await chat.prepare({ rerun: turn.rerun });
        expect((await output(chat, 'touch runs; cat runs; rm runs')).split('\n').filter(Boolean)).toEqual(
          model.take(turn),
        );
      }
      await chat.remove();
    }),
    { seed: 4, numRuns: 6, endOnFailure: true },
  );
});

test('a gigabyte of output leaves the last 8,192 bytes, cut between characters, and nothing on disk', async () => {
  const startupScript = `head -c 1G /dev/zero | tr '\\0' x; for i in $(seq 3000); do printf 語; done`;
  const chat = await chatWith(box, { startupScript, setupTimeoutSeconds: 120, limits: { diskMb: 50, memoryMb: 200 } });
  const live = [];
  let peak = 0;
  const before = process.memoryUsage.rss();
  const watch = setInterval(() => {
    peak = Math.max(peak, process.memoryUsage.rss());
  }, 20);
  const { steps } = await chat.prepare({ onEvent: ({ text = '' }) => live.push(text) });
  clearInterval(watch);
  expect(steps).toMatchObject([{ status: 'ran', log: '語'.repeat(2730), truncated: true }]);
  expect(peak - before).toBeLessThan(300e6);
  expect(live.join('').length).toBeLessThan(50e6);
}, 150_000);

test('a server that a step starts answers later, however much it logs, and is back after a sleep', async () => {
  const serve = 'python3 -m http.server 8000 &';
  const chat = await chatWith(box, {
    startupScript: `echo hello > page; ${serve}\necho '${serve}' >> "$WARMBOX_ON_WAKE"`,
  });
  for (const status of ['ran', 'skipped']) {
    const report = await chat.prepare();
    expect([statuses(report), report.warnings]).toEqual([[status], []]);
    await expect.poll(async () => (await chat.fetch(8000, '/page')).text(), { timeout: 20_000 }).toBe('hello\n');
    const flood = `for i in $(seq 30); do curl -s -o /dev/null "localhost:8000/page?$(head -c 9000 /dev/zero | tr '\\0' a)"; done`;
    expect(await output(chat, `${flood}; curl -s localhost:8000/page`)).toBe('hello');
    await chat.sleep();
  }
});

test('an activated venv lasts, on skipped turns and after a wake', async () => {
  const chat = await chatWith(box, { startupScript: 'python -m venv --without-pip .venv && . .venv/bin/activate' });
  await chat.prepare();
  await chat.sleep();
  expect(await output(chat, 'command -v python')).toBe('/workspace/.venv/bin/python');
});

test("the timeout is the app's, else the skill's own", async () => {
  const manifest = '---\nname: slow\ndescription: Slow.\nmetadata:\n  setup-timeout: 1\n---\n';
  await publish(box, 'slow', 'sleep 1.5', { 'SKILL.md': manifest });
  const chat = await chatWith(box, { skills: ['slow'] });
  expect(statuses(await chat.prepare())).toEqual(['timeout']);
  await change(box, chat, { setupTimeoutSeconds: 30 });
  expect(statuses(await chat.prepare())).toEqual(['ran']);
});

test('a turn goes on, with a warning, when state.json cannot be written', async () => {
  const chat = await chatWith(box, {
    startupScript: 'true',
    entrypoints: { big: `head -c 30000 /dev/zero | tr '\\0' '\\1' | sed 's/.*/A=&\\nB=&\\nC=&\\nD=&/' > $WARMBOX_ENV` },
  });
  await change(box, chat, {
    startupScript: `for n in E F G; do export $n=$(head -c 30000 /dev/zero | tr '\\0' '\\1'); done`,
  });
  const report = await chat.prepare();
  expect(statuses(report)).toEqual(['ran', 'ran']);
  expect(report.warnings).toEqual([expect.stringContaining('Could not write state.json')]);
  expect(await output(chat, 'echo ${#A} ${#G}')).toBe('30000 30000');
});

test('cancelling a turn ends its step and records nothing of it', async () => {
  const chat = await chatWith(box, { startupScript: '[ -e tried ] || { touch tried; echo go; sleep 904; }' });
  const cancel = new AbortController();
  const turn = chat.prepare({ signal: cancel.signal, onEvent: ({ type }) => type === 'step-log' && cancel.abort() });
  await expect(turn).rejects.toMatchObject({ code: 'CANCELLED' });
  expect(await chat.state()).toBeNull();
  expect(statuses(await chat.prepare())).toEqual(['ran']);
  expect(await sleepers(chat, 904)).toBe(0);
});

test('a warm turn starts no process', async () => {
  const chat = await chatWith(box, { startupScript: 'true', entrypoints: { quiet: 'true' } });
  await chat.prepare();
  const lastPid = async () => Number((await chat.files.readText('/proc/loadavg')).trim().split(' ').at(-1));
  // The shell for the next command is started a moment after setup.
  await new Promise((resolve) => setTimeout(resolve, 1000));
  const before = await lastPid();
  for (let turn = 0; turn < 50; turn++) await chat.prepare();
  expect(await lastPid()).toBe(before);
});
