import { expect, test } from 'vitest';
import { openBox } from '../support/box.js';
import { change, chatWith, output, sleepers, statuses } from '../support/chats.js';

const box = await openBox();

test('a failure is reported, is not recorded, and blocks neither the turn nor later steps', async () => {
  const chat = await chatWith(box, { startupScript: 'echo one; exit 3', entrypoints: { after: 'echo two >&2' } });
  expect((await chat.prepare()).steps).toMatchObject([
    { status: 'failed', exitCode: 3, log: 'one\n', reason: 'exit code 3' },
    { status: 'ran', exitCode: 0, log: 'two\n' },
  ]);
  expect((await chat.state()).sandboxEntrypointHash).toBeUndefined();
  expect(statuses(await chat.prepare())).toEqual(['failed', 'skipped']);
});

test('a script that reads stdin, or was saved with a BOM and CRLF, runs to its end', async () => {
  const chat = await chatWith(box, {
    startupScript: '\uFEFFcat >/dev/null\r\ntouch after\r\n',
    entrypoints: { asks: "\uFEFFread -p 'Go on? ' x\r\ntouch /workspace/asked\r\n" },
  });
  expect(statuses(await chat.prepare())).toEqual(['ran', 'ran']);
  expect(await output(chat, 'ls after asked')).toBe('after\nasked');
  await change(box, chat, { startupScript: 'cat >/dev/null\ntouch after\n' });
  expect(statuses(await chat.prepare())).toEqual(['skipped', 'skipped']);
});

test('a timeout ends all that the step started and keeps the log; two in a row defer it', async () => {
  const startupScript = 'setsid sleep 999 & (sleep 999 &); echo started; sleep 999';
  const chat = await chatWith(box, { startupScript, setupTimeoutSeconds: 2 });
  const [step] = (await chat.prepare()).steps;
  expect(step).toMatchObject({ status: 'timeout', log: 'started\n', reason: 'timed out after 2 s' });
  expect(step.durationMs).toBeGreaterThan(1900);
  expect(await sleepers(chat, 999)).toBe(0);
  expect(statuses(await chat.prepare())).toEqual(['timeout']);
  expect((await chat.prepare()).steps).toMatchObject([
    { status: 'deferred', reason: expect.stringContaining('next try in 1 min') },
  ]);
  await change(box, chat, { setupTimeoutSeconds: 1 });
  expect(statuses(await chat.prepare())).toEqual(['timeout']);
});

test("variables last in their order, but not an entrypoint's own exports", async () => {
  const chat = await chatWith(box, {
    env: { A: 'app', B: 'app', C: 'app', D: 'app', E: 'app', F: 'app' },
    startupScript: `export C=startup D=startup E=startup PATH=/first:$PATH; trap 'echo bye' EXIT`,
    entrypoints: {
      installer: `echo 'export B=profile C=profile PATH=$PATH:/last' >> ~/.bashrc; export A=own; echo 'D=$not expanded' >> "$WARMBOX_ENV"`,
      reader: 'echo "$A $B $C $D"',
    },
  });
  const { steps } = await chat.prepare({ env: { E: 'turn', F: 'turn' } });
  expect(steps[2].log).toBe('app profile startup $not expanded\n');
  const show = 'echo "$A,$B,$C,$D,$E,$F,${PATH%%:*},${PATH##*:}"';
  expect(await output(chat, show, { env: { F: 'call' } })).toBe(
    'app,profile,startup,$not expanded,turn,call,/first,/last',
  );
  await chat.sleep();
  await chat.prepare();
  expect(await output(chat, show)).toBe('app,profile,startup,$not expanded,startup,app,/first,/last');
  await change(box, chat, { startupScript: '  \n' });
  await chat.prepare();
  expect(await output(chat, 'echo $C $E')).toBe('profile app');
});

test('secrets reach steps and commands, and are masked in logs, output and events, across chunks', async () => {
  const spell = 'printf "%s" "${TOKEN:0:5}"; sleep 0.1; echo "${TOKEN:5}"';
  const chat = await chatWith(box, {
    secrets: { TOKEN: 'first-secret' },
    startupScript: `${spell}; echo "[$MINE]"; export URL="db://$TOKEN@host"`,
  });
  const events = [];
  const { steps } = await chat.prepare({ secrets: { MINE: 'my-own-secret' }, onEvent: (event) => events.push(event) });
  expect(steps[0].log).toBe('***\n[]\n');
  expect(events.map(({ text = '' }) => text).join('')).toBe('***\n[]\n');
  const streamed = [];
  const { stdout } = await chat.exec(`${spell}; echo $MINE \${#MINE}`, {
    onOutput: ({ text }) => streamed.push(text),
  });
  expect([stdout, streamed.join('')]).toEqual(['***\n*** 13\n', '***\n*** 13\n']);
  expect(JSON.stringify([await chat.state(), await chat.history(), await box.apps.get(chat.app)])).not.toMatch(
    /(first|own)-secret/,
  );

  await change(box, chat, { secrets: { TOKEN: 'second-secret' } });
  expect(await output(chat, '[ "$URL" = db://second-secret@host ] && echo rotated')).toBe('rotated');
  expect(statuses(await chat.prepare())).toEqual(['skipped']);
  expect(await output(chat, 'echo "[$MINE]"')).toBe('[]');
});

const plain = await chatWith(box);

test.each([
  ["printf '\\346\\227'; sleep 0.1; printf '\\245本語\\n\\n\\nend'", '日本語\n\n\nend', 0],
  ['cat <<EOF\n$((1 + 1))\nEOF', '2\n', 0],
  ['sleep 0.1 &', '', 0],
  ['echo a # comment', 'a\n', 0],
  ['echo a \\', 'a \\\n', 0],
  ['cd /; exit 7', '', 7],
  ['exec echo replaced', 'replaced\n', 0],
  ['set -e; export LEFT=1; false; echo no', '', 1],
  ['echo "unclosed', '', 2],
])('%j behaves as under bash -c, and leaves the next command alone', async (command, stdout, exitCode) => {
  expect(await plain.exec(command)).toMatchObject({ stdout, exitCode, timedOut: false, truncated: false });
  expect(await output(plain, 'false; echo "$PWD[$LEFT]"')).toBe('/workspace[]');
});

test('a killed command says why, and a stuck one holds up no other', async () => {
  expect(await plain.exec('kill -9 $$')).toMatchObject({ exitCode: 137, reason: 'killed by SIGKILL' });
  expect(await plain.exec('kill -35 $$')).toMatchObject({ exitCode: 163, reason: 'killed by signal 35' });
  const cancel = new AbortController();
  const stuck = plain.exec('sleep 998', { signal: cancel.signal }).catch((error) => error.code);
  expect(await output(plain, 'cat', { stdin: 'still here' })).toBe('still here');
  expect(await plain.exec('echo so far; sleep 997', { timeoutMs: 1000 })).toMatchObject({
    stdout: 'so far\n',
    timedOut: true,
    exitCode: 124,
  });
  cancel.abort();
  expect(await stuck).toBe('CANCELLED');
  expect([await sleepers(plain, 998), await sleepers(plain, 997)]).toEqual([0, 0]);
});

test('killing everything inside harms neither the files, the next step, the next call nor another chat', async () => {
  const chat = await chatWith(box, {
    startupScript: 'echo kept > file; kill -9 -1; exit 1',
    entrypoints: { survivor: 'true' },
  });
  expect(statuses(await chat.prepare({ env: { WHO: 'me' } }))).toEqual(['failed', 'ran']);
  await change(box, chat, { startupScript: '' });
  await chat.exec('kill -9 -1; sleep 1');
  expect(await output(chat, 'cat file; echo $WHO')).toBe('kept\nme');
  expect(await output(plain, 'echo fine')).toBe('fine');
});
