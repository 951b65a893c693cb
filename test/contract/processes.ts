import { beforeAll, expect, test } from 'vitest';
import { codeOf, eventually, isRunning, newChat, screenOf } from './context.js';

const echoServer = `require('http').createServer(async (request, response) => {
  if (request.url === '/empty') return response.writeHead(204).end();
  if (request.url === '/moved') return response.writeHead(302, { location: '/elsewhere' }).end();
  if (request.url === '/live') return response.writeHead(200).write('first');
  const { method, url, headers } = request;
  const body = await require('stream/consumers').text(request);
  response.writeHead(418, 'Teapot', { 'set-cookie': ['a=1', 'b=2'], 'content-type': 'text/html' });
  response.end(JSON.stringify({ method, url, headers, body }));
}).listen(8000, () => console.log('listening'));`;

export function processContract(context) {
  let chat;
  beforeAll(async () => {
    chat = await newChat(context.box);
  });

  test('a spawned process is written to, read from and waited for', async () => {
    const id = await chat.spawn('echo $GREETING $PWD; cat; exit 5', { env: { GREETING: '你好' }, cwd: '/tmp' });
    const process = context.box.chat(chat.app, chat.id).process(id);
    expect(process.id).toBe(id);
    await eventually(() => process.logs()).toMatchObject({ text: '你好 /tmp\n', running: true });
    const { next } = await process.logs();
    await process.write('one ');
    await process.write(new TextEncoder().encode('two'), { end: true });
    expect(await process.wait()).toMatchObject({ exitCode: 5, stdout: '你好 /tmp\none two' });
    expect(await process.logs({ from: next })).toMatchObject({ text: 'one two', running: false, truncated: false });
  });

  test('a process outlives a cancelled wait, until it is killed', async () => {
    const process = chat.process(await chat.spawn('sleep 999'));
    expect(await codeOf(() => process.wait({ signal: AbortSignal.timeout(50) }))).toBe('CANCELLED');
    expect((await process.logs()).running).toBe(true);
    await process.kill('SIGKILL');
    expect((await process.wait()).exitCode).toBe(137);
  });

  test('a terminal has a size, takes keys, and ends with its shell', async () => {
    const terminal = await chat.terminal({ cols: 100, rows: 30 });
    const screen = screenOf(terminal);
    await terminal.write('stty size\n');
    await eventually(screen.text).toContain('30 100');
    terminal.resize(120, 40);
    await eventually(async () => {
      await terminal.write(new TextEncoder().encode('stty size\n'));
      return screen.text();
    }).toContain('40 120');
    await terminal.write('echo $((6*7))日本; exit 7\n');
    expect(await terminal.exited).toBe(7);
    await screen.ended;
    expect(screen.text()).toContain('42日本');
  });

  test('closing a terminal whose output is unread ends what runs in it', async () => {
    const terminal = await chat.terminal();
    await terminal.write('yes flood\n');
    await eventually(() => isRunning(chat, '^yes.floo[d]')).toBe(true);
    await terminal.close();
    expect(await terminal.exited).toEqual(expect.any(Number));
    await eventually(() => isRunning(chat, '^yes.floo[d]')).toBe(false);
  });

  test('fetch reaches a server in the sandbox, with nothing added or lost', async () => {
    await chat.files.write('echo.cjs', echoServer);
    const server = chat.process(await chat.spawn('node echo.cjs'));
    await eventually(async () => (await server.logs()).text).toContain('listening');

    const reply = await chat.fetch(8000, '/a%2Fb?c=d', { method: 'PUT', headers: { 'x-own': 'é' }, body: '日本' });
    expect([reply.status, reply.headers.getSetCookie()]).toEqual([418, ['a=1', 'b=2']]);
    const seen = await reply.json();
    expect(seen).toMatchObject({ method: 'PUT', url: '/a%2Fb?c=d', body: '日本', headers: { 'x-own': 'é' } });
    expect(Object.keys(seen.headers).join()).not.toMatch(/authorization|cookie|warmbox/);

    const request = new Request('https://ignored.test/path', { headers: { authorization: 'Bearer its-own' } });
    expect(await (await chat.fetch(8000, request)).json()).toMatchObject({
      method: 'GET',
      url: '/path',
      headers: { authorization: 'Bearer its-own' },
    });
    expect((await chat.fetch(8000, '/empty')).status).toBe(204);
    expect((await chat.fetch(8000, '/moved')).headers.get('location')).toBe('/elsewhere');
    const live = (await chat.fetch(8000, '/live')).body.getReader();
    expect(Buffer.from((await live.read()).value).toString()).toBe('first');
    await live.cancel();
    await server.kill();
    await server.wait();
    expect(await codeOf(() => chat.fetch(8000))).not.toBe('INTERNAL');
  });
}
