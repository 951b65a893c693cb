import { inspect } from 'node:util';
import { beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { openBox } from '../support/box.js';
import { skillFolder } from '../support/folders.js';
import { scriptedModel } from '../support/scripted-model.js';

const { model, script, dropScript, requests } = await scriptedModel();
let box;
let chats = 0;

const shell = (command) => ({ tool: 'sandbox_shell', input: { command } });
const tooMany = { status: 429, message: 'Slow down', headers: { 'retry-after': '0' } };
const newChat = (app = 'app') => box.chat(app, `chat-${++chats}`);
const lastSent = () => requests.at(-1).body.messages;
const storedReply = async (chat) => (await chat.messages()).at(-1).parts;

beforeAll(async () => {
  box = await openBox({ model: { ...model, maxSteps: 4 } });
  await box.skills.publish('examples/agents/word-count');
  await box.skills.publish(skillFolder('broken', { 'entrypoint.sh': 'echo no such package; exit 3' }));
  await box.apps.save({ id: 'writer', skills: ['word-count', 'broken'], instructions: 'Be brief.' });
  await box.apps.save({ id: 'app' });
});

beforeEach(() => void dropScript());

test('a turn prepares, streams, runs a skill and stores both messages', async () => {
  script({ text: ['Let me ', 'count.'], calls: [shell('word-count user_files/a.txt')] }, (body) => ({
    text: body.messages.at(-1).content.trim(),
  }));
  const chat = newChat('writer');
  const events = [];
  const files = [{ name: 'a.txt', data: 'one two three' }];
  const { text, reply, report } = await chat.send('How long?', { files, onEvent: (event) => events.push(event) });

  expect(text).toBe('Let me count.\n\n3 words');
  const types = [...new Set(events.map(({ type }) => type))];
  expect(types).toContain('step-end');
  expect(types.slice(-5)).toEqual(['prepared', 'text', 'tool-call', 'tool-output', 'tool-result']);
  expect(lastSent()[0].content).toMatch(/^Be brief\..*<name>word-count<.*no such package.*user_files\/a\.txt/s);
  expect(requests.at(-1).body.tools).toHaveLength(8);
  expect(reply.parts.map(({ type }) => type)).toEqual(['text', 'tool', 'text']);
  const asked = [
    { type: 'text', text: 'How long?' },
    { type: 'file', path: report.files[0] },
  ];
  expect(await chat.messages()).toMatchObject([{ role: 'user', turnId: report.id, parts: asked }, reply]);

  script({ text: 'Still 3.' });
  await chat.send('And now?');
  expect(lastSent().map(({ role }) => role)).toEqual(['system', 'user', 'assistant', 'tool', 'assistant', 'user']);
  expect(lastSent()[3].content).toBe('3 words\n');
});

test('calls run in order, and each kind of tool error goes back to the model', async () => {
  const calls = [
    shell('sleep 0.2; echo written > f'),
    shell('cat f; exit 2'),
    { tool: 'sandbox_read_file', input: { path: 'absent' } },
    { tool: 'sandbox_read_file', input: '{"path": ' },
    { tool: 'browser', input: {} },
  ];
  script({ calls }, { text: 'Sorry.' });
  const { reply } = await newChat().send('Go');
  expect(reply.parts.map(({ isError }) => isError)).toEqual([false, true, true, true, true, undefined]);
  expect(lastSent().flatMap(({ role, content }) => (role === 'tool' ? [content] : []))).toEqual([
    '[No output]',
    'written\n[Exit code 2]',
    expect.stringContaining('does not exist'),
    expect.stringContaining('Invalid input for sandbox_read_file'),
    expect.stringContaining('no tool named browser'),
  ]);
});

test('a 429 is tried again, without running a tool twice', async () => {
  script({ calls: [shell('echo once >> f')] }, tooMany, tooMany, { text: 'Done.' });
  const chat = newChat();
  expect((await chat.send('Go')).text).toBe('Done.');
  expect(await chat.files.readText('f')).toBe('once\n');
});

test('a 429 that lasts is an error', async () => {
  script(tooMany, tooMany, tooMany, tooMany);
  await expect(newChat().send('Go')).rejects.toMatchObject({
    code: 'MODEL_UNAVAILABLE',
    message: expect.stringContaining('HTTP 429: Slow down. Wait'),
  });
});

test.each(['cut', 'reset', 'error'])('a stream that ends by %s keeps its text and runs no call', async (end) => {
  script({ text: 'Half a', calls: [shell('touch ran')], end }, { text: 'Whole.' });
  const chat = newChat();
  const streamed = [];
  const onEvent = ({ type, text }) => type === 'text' && streamed.push({ type, text });
  const error = await chat.send('Go', { onEvent }).catch((error) => error);
  expect(error.code).toBe('MODEL_UNAVAILABLE');
  // A reset may discard what had arrived but was not yet read.
  if (end !== 'reset') expect(streamed).toEqual([{ type: 'text', text: 'Half a' }]);
  expect(await storedReply(chat)).toEqual([...streamed, { type: 'error', text: error.message }]);
  expect((await chat.exec('test -e ran')).exitCode).toBe(1);
  expect((await chat.send('Again')).text).toBe('Whole.');
});

function cancelOn(type) {
  const controller = new AbortController();
  return { signal: controller.signal, onEvent: (event) => event.type === type && controller.abort() };
}

test('cancelling while the model writes ends its request and keeps the text', async () => {
  script({ text: 'Once upon', end: 'hang' });
  const chat = newChat();
  await expect(chat.send('Go', cancelOn('text'))).rejects.toMatchObject({ code: 'CANCELLED' });
  await requests.at(-1).closed;
  expect(await storedReply(chat)).toMatchObject([{ type: 'text', text: 'Once upon' }, { type: 'error' }]);
});

test('cancelling during a tool ends its command and keeps its output', async () => {
  script({ calls: [shell('echo $$ > pid; echo started; exec sleep 999'), shell('touch ran')] });
  const chat = newChat();
  await expect(chat.send('Go', cancelOn('tool-output'))).rejects.toMatchObject({ code: 'CANCELLED' });
  expect(await storedReply(chat)).toMatchObject([{ output: 'started\n[Cancelled]', isError: true }, { type: 'error' }]);
  await vi.waitFor(async () => expect((await chat.exec('test -e ran -o -e /proc/$(<pid)')).exitCode).toBe(1), 20_000);
});

test('a reply that reaches a limit says so', async () => {
  script(...Array(4).fill({ calls: [shell('true')] }), { text: 'And th', finish: 'length' });
  const chat = newChat();
  expect((await chat.send('Go')).reply.parts.at(-1).text).toContain('after 4 steps');
  expect((await chat.send('Go on')).reply.parts.at(-1).text).toContain('limit of tokens');
});

test("the model's key goes to the endpoint, and into no sandbox, error or message", async () => {
  script({ calls: [shell('env')] }, { status: 401, message: `Incorrect key ${model.apiKey}` });
  const chat = newChat();
  const error = await chat.send('Go').catch((error) => error);
  expect(requests.at(-1).headers.authorization).toBe(`Bearer ${model.apiKey}`);
  expect(error.message).toContain('Incorrect key ***. Check WARMBOX_MODEL_API_KEY');
  expect((await storedReply(chat))[0].output).toContain('HOME=');
  expect(inspect([error, await chat.messages()], { depth: null, maxStringLength: null })).not.toContain(model.apiKey);
});

test('an empty or huge message is refused, and nothing is stored', async () => {
  const chat = newChat();
  await expect(chat.send(' ')).rejects.toMatchObject({ code: 'INVALID_INPUT' });
  await expect(chat.send('x'.repeat(2 ** 20 + 1))).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  expect(await chat.messages()).toEqual([]);
});

test('with no model, a message is refused with the cure, and a shell command still runs', async () => {
  const bare = await openBox();
  await bare.apps.save({ id: 'app' });
  const chat = bare.chat('app', 'chat');
  await expect(chat.send('Hello')).rejects.toMatchObject({
    code: 'MODEL_UNAVAILABLE',
    message: expect.stringMatching(/WARMBOX_MODEL_URL.*WARMBOX_MODEL .*WARMBOX_MODEL_API_KEY/),
  });
  const { text, reply } = await chat.send('echo "$WHO"', { shell: true, env: { WHO: 'me' } });
  expect(text).toBe('me\n');
  expect(reply.parts).toMatchObject([{ type: 'tool', ...shell('echo "$WHO"'), output: 'me\n', isError: false }]);
  expect(await chat.messages()).toHaveLength(2);
});
