import { randomBytes } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { codeOf, eventually, failureOf, gate, isRunning, newChat } from './context.js';

const commands = [
  [
    'both streams and an exit code',
    'echo out; echo err >&2; exit 3',
    { stdout: 'out\n', stderr: 'err\n', exitCode: 3 },
  ],
  ['a character split across writes', "printf '\\xe6\\x97'; sleep 0.05; printf '\\xa5本語'", { stdout: '日本語' }],
  ['blank lines, CR and no final newline', "printf '\\n\\na\\r\\nb\\r \\n\\nc'", { stdout: '\n\na\r\nb\r \n\nc' }],
  ['a BOM, a NUL and a line separator', "printf '\\xef\\xbb\\xbfa\\0\\xe2\\x80\\xa8'", { stdout: '\uFEFFa\0\u2028' }],
  ['text like an event', "printf 'event: result\\ndata: {}\\n\\n'", { stdout: 'event: result\ndata: {}\n\n' }],
  ['a here-document and a trailing comment', "cat <<'END'\n$x \\\nEND\n# done", { stdout: '$x \\\n' }],
  ['a command that reads stdin', 'cat; echo after', { stdout: 'after\n' }],
  ['a signal', 'kill -9 $$', { exitCode: 137, reason: expect.any(String) }],
  ['a secret in two writes', 'printf ${TOKEN:0:5}; sleep 0.05; echo ${TOKEN:5}', { stdout: '***\n' }],
  ['nothing', '', { stdout: '', exitCode: 0, timedOut: false, truncated: false, warnings: [] }],
];

const endsOfTurns = [
  ['endTurn', (chat) => chat.endTurn()],
  ['a bad attachment', (chat) => failureOf(() => chat.prepare({ files: [{ name: '..', data: '' }] }))],
  ['an attachment with no data', (chat) => failureOf(() => chat.prepare({ files: [{ name: 'a' }] }))],
  ['a bad variable', (chat) => failureOf(() => chat.prepare({ env: { 'A B': '1' } }))],
  ['a message that is no text', (chat) => failureOf(() => chat.send(42))],
];

export function commandContract(context) {
  test.each(endsOfTurns)("after %s, commands do not get the last turn's secrets", async (_name, end) => {
    const own = await newChat(context.box);
    await own.prepare({ secrets: { TOKEN: 'earlier-user' } });
    expect((await own.exec('echo "[$TOKEN]"')).stdout).toBe('[***]\n');
    await end(own);
    expect((await own.exec('echo "[$TOKEN]"')).stdout).toBe('[]\n');
  });

  let chat;
  beforeAll(async () => {
    chat = await newChat(context.box, { secrets: { TOKEN: 'top-secret-value' }, network: 'none' });
  });

  test.each(commands)('%s comes out exactly, whole and streamed', async (_name, command, expected) => {
    expect(await chat.exec(command)).toMatchObject(expected);
    const streamed = { stdout: '', stderr: '' };
    const result = await chat.exec(command, { onOutput: ({ stream, text }) => (streamed[stream] += text) });
    expect(result).toMatchObject({ ...expected, ...streamed });
  });

  test('cwd, env and the timeout apply', async () => {
    const options = { cwd: '/tmp', env: { A: 'a "b" $c' } };
    expect((await chat.exec('echo "$PWD $A"', options)).stdout).toBe('/tmp a "b" $c\n');
    expect(await chat.exec('sleep 999', { timeoutMs: 100 })).toMatchObject({ timedOut: true, exitCode: 124 });
  });

  test('bytes pass through stdin and onOutput untouched, past what a result keeps', async () => {
    const data = randomBytes(3_000_000);
    const chunks = [];
    const result = await chat.exec('cat', { stdin: data, onOutput: (output) => chunks.push(output.data) });
    expect(Buffer.concat(chunks).equals(data)).toBe(true);
    expect(result.truncated).toBe(true);
  });

  test('stdin and output flow at the same time', async () => {
    const answered = gate();
    async function* stdin() {
      yield 'first\n';
      await answered.opened;
      yield 'second\n';
    }
    expect((await chat.exec('cat', { stdin: stdin(), onOutput: answered.open })).stdout).toBe('first\nsecond\n');
  });

  test('a command may leave an endless stdin unread', async () => {
    async function* endless() {
      for (;;) yield Buffer.alloc(65_536, 'y');
    }
    expect((await chat.exec('head -c 3', { stdin: endless() })).stdout).toBe('yyy');
  });

  test('a stdin that breaks fails the call with its own error', async () => {
    async function* broken() {
      yield 'some';
      throw new Error('The tape ran out');
    }
    expect((await failureOf(() => chat.exec('cat', { stdin: broken() }))).message).toContain('The tape ran out');
  });

  test('a slow onOutput holds its command back, and no other', async () => {
    const [began, released] = [gate(), gate()];
    let bytes = 0;
    const held = chat.exec('yes | head -c 50000000; touch finished', {
      onOutput({ data }) {
        bytes += data.length;
        began.open();
        return released.opened;
      },
    });
    await began.opened;
    expect((await chat.exec('sleep 0.5; test -e finished')).exitCode).toBe(1);
    released.open();
    expect((await held).exitCode).toBe(0);
    expect(bytes).toBe(50_000_000);
  });

  test.each([
    ['no stdin', undefined],
    ['a stdin that it does not read', Buffer.alloc(30_000_000)],
  ])('cancelling a command with %s ends its processes', async (_name, stdin) => {
    const stop = new AbortController();
    const running = codeOf(() => chat.exec('sleep 987', { stdin, signal: stop.signal }));
    await eventually(() => isRunning(chat, '^sleep.98[7]')).toBe(true);
    stop.abort();
    expect(await running).toBe('CANCELLED');
    await eventually(() => isRunning(chat, '^sleep.98[7]')).toBe(false);
  });

  test('a connection that policy refuses is named in the result', async () => {
    const result = await chat.exec('curl -sf http://refused.test/');
    expect(result.exitCode).not.toBe(0);
    expect(result.warnings.join()).toContain('refused.test');
  });
}
