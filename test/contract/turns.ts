import { createHash, randomBytes } from 'node:crypto';
import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { skillFolder } from '../support/folders.js';
import { codeOf, eventually, newChat, statuses, unique } from './context.js';

const sha256 = (data) => createHash('sha256').update(data).digest('hex');

const scripts = [
  ['fails', 'echo one; exit 3', { status: 'failed', exitCode: 3, log: expect.stringMatching(/^one\n?$/) }],
  [
    'reads stdin',
    "cat >/dev/null; read -p 'Go on? ' x; echo after",
    { status: 'ran', log: expect.stringMatching(/after/) },
  ],
  [
    'has a BOM and CRLF',
    '\uFEFFif true; then\r\necho fine\r\nfi\r\n',
    { status: 'ran', log: expect.stringMatching(/^fine\n?$/) },
  ],
  ['floods its log', 'yes 日本語 | head -c 20000000', { status: 'ran', truncated: true }],
  ['prints a secret', 'printf top-sec; sleep 0.05; echo ret-value', { log: expect.stringMatching(/^\*\*\*\n?$/) }],
  ['leaves a process', 'sleep 999 &', { status: 'ran' }],
];

export function turnContract(context) {
  test('steps run once, through sleep, and again after reclaim and Clear Chat', async () => {
    const { name, versionId } = await context.box.skills.publish(
      skillFolder(unique('once'), { 'entrypoint.sh': 'true' }),
    );
    const startupScript = 'export MODE=fast';
    const chat = await newChat(context.box, { startupScript, skills: [name] });
    const turn = async (options) => {
      const report = await chat.prepare(options);
      return [report.start, ...statuses(report)];
    };

    expect(await chat.state()).toBeNull();
    expect(await turn()).toEqual(['cold', 'ran', 'ran']);
    expect(await turn()).toEqual(['warm', 'skipped', 'skipped']);
    expect(await chat.state()).toMatchObject({
      sandboxEntrypointHash: `sha256:${sha256(startupScript)}`,
      skillEntrypoints: [versionId],
    });
    expect(await turn({ rerun: 'all' })).toEqual(['warm', 'ran', 'ran']);
    await chat.files.write('mine', 'kept');

    expect(await chat.sleep()).toBeUndefined();
    expect(await turn()).toEqual(['wake', 'skipped', 'skipped']);
    expect((await chat.exec('echo $MODE')).stdout).toBe('fast\n');
    await chat.reclaim();
    expect(await turn()).toEqual(['cold', 'ran', 'ran']);
    expect(await chat.files.readText('mine')).toBe('kept');

    const history = await chat.history();
    expect(history.map((report) => report.start)).toEqual(['cold', 'warm', 'warm', 'wake', 'cold']);
    expect(await chat.history({ before: history[3].id, limit: 2 })).toEqual(history.slice(1, 3));

    await chat.clear();
    expect(await turn()).toEqual(['cold', 'ran', 'ran']);
    expect(await codeOf(() => chat.files.read('mine'))).toBe('NOT_FOUND');
    await chat.remove();
    expect((await context.box.chats.list({ app: chat.app })).items).toEqual([]);
  });

  test.each(scripts)('a script that %s is reported, and its events agree', async (_name, startupScript, step) => {
    const chat = await newChat(context.box, { startupScript, secrets: { TOKEN: 'top-secret-value' } });
    const events = [];
    const report = await chat.prepare({ onEvent: (event) => events.push(event) });
    expect(report.steps).toMatchObject([step]);
    expect(events.filter((event) => event.type === 'step-end')).toEqual([{ type: 'step-end', step: report.steps[0] }]);
    expect(events.map((event) => event.text ?? '').join('')).not.toMatch(/top-secret-value|\uFFFD/);
  });

  test('a script past its timeout keeps its log', async () => {
    const chat = await newChat(context.box, { startupScript: 'echo started; sleep 999', setupTimeoutSeconds: 1 });
    expect((await chat.prepare()).steps).toMatchObject([
      { status: 'timeout', log: expect.stringContaining('started') },
    ]);
  });

  test("a step's log arrives while it runs, and the turn can be cancelled then", async () => {
    const chat = await newChat(context.box, { startupScript: 'echo working; sleep 999', setupTimeoutSeconds: 600 });
    const stop = new AbortController();
    const onEvent = (event) => event.type === 'step-log' && stop.abort();
    expect(await codeOf(() => chat.prepare({ onEvent, signal: stop.signal }))).toBe('CANCELLED');
    await chat.remove();
  });

  test('attachments of every kind arrive whole, and never over an earlier one', async () => {
    const chat = await newChat(context.box);
    const large = randomBytes(3_000_000);
    const { files } = await chat.prepare({
      files: [
        { name: '数据 "1".csv', data: 'a,b\r\n' },
        { name: 'large.bin', data: Readable.from([large.subarray(0, 7), Buffer.alloc(0), large.subarray(7)]) },
        { name: 'empty', data: new Uint8Array() },
        { name: 'large.bin', data: new Blob(['second']) },
      ],
    });
    expect(files[0]).toBe('/workspace/user_files/数据 "1".csv');
    const hashes = await Promise.all(files.map(async (path) => sha256(await chat.files.read(path))));
    expect(hashes).toEqual(['a,b\r\n', large, '', 'second'].map(sha256));
  });

  test("a turn's variables reach its commands, and no step or later turn", async () => {
    const chat = await newChat(context.box, { startupScript: 'echo "[$WHO]"' });
    const report = await chat.prepare({ env: { WHO: 'ada' }, secrets: { PASS: 'open-sesame' } });
    expect(report.steps[0].log).toContain('[]');
    expect((await chat.exec('echo $WHO $PASS ${#PASS}')).stdout).toBe('ada *** 11\n');
    await chat.prepare();
    expect((await chat.exec('echo "[$WHO$PASS]"')).stdout).toBe('[]\n');
  });

  test('turns that arrive together share one setup', async () => {
    const chat = await newChat(context.box, { startupScript: 'echo ran >> count' });
    await Promise.all(Array.from({ length: 10 }, () => chat.prepare()));
    expect(await chat.files.readText('count')).toBe('ran\n');
  });

  test('send streams a whole turn and stores its messages', async () => {
    const chat = await newChat(context.box);
    context.model.script(
      { calls: [{ tool: 'sandbox_shell', input: { command: 'cat user_files/n.txt' } }] },
      { text: ['It is\n\n', 'data: 四十二'] },
    );
    const events = [];
    const result = await chat.send('What is in it?', {
      files: [{ name: 'n.txt', data: 'forty-two' }],
      onEvent: (event) => events.push(event),
    });
    expect(result.text).toBe('It is\n\ndata: 四十二');
    expect(events.flatMap((event) => (event.type === 'text' ? event.text : [])).join('')).toBe(result.text);
    expect(events.find((event) => event.type === 'tool-result').output).toContain('forty-two');
    expect(await chat.messages()).toMatchObject([{ role: 'user', turnId: result.report.id }, result.reply]);

    const { reply } = await chat.send('echo by hand', { shell: true });
    expect(reply.parts).toMatchObject([{ type: 'tool', output: expect.stringContaining('by hand') }]);
    expect(await chat.messages({ limit: 1 })).toEqual([reply]);
  });

  test('a model that fails after events have been sent is still an error', async () => {
    const chat = await newChat(context.box);
    context.model.script({ status: 400 });
    expect(await codeOf(() => chat.send('Hello', { onEvent() {} }))).toBe('MODEL_UNAVAILABLE');
  });

  test('cancelling send hangs up on the model, and keeps what it had said', async () => {
    const chat = await newChat(context.box);
    context.model.script({ text: 'So far', end: 'hang' });
    const stop = new AbortController();
    const onEvent = (event) => event.type === 'text' && stop.abort();
    expect(await codeOf(() => chat.send('Hello', { onEvent, signal: stop.signal }))).toBe('CANCELLED');
    await context.model.requests.at(-1).closed;
    await eventually(async () => (await chat.messages())[1]?.parts[0]).toEqual({ type: 'text', text: 'So far' });
  });
}
