import { describe, expect, test, vi } from 'vitest';
import { skillFolder } from '../support/folders.js';
import { bearer, startServer } from './start-server.js';

const { url, box, remote, call, bare, key } = await startServer({
  allowedHosts: ['Inner.test'],
  allowedOrigins: ['https://shop.test'],
  maxUploadMb: 1,
});
await box.apps.save({ id: 'app' });
const chat = box.chat('app', 'chat');
const CHAT = '/v1/apps/app/chats/chat';

describe('Host and Origin', () => {
  test('it listens on loopback', () => expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/));

  test.each([
    ['localhost:1', 200],
    ['[::1]:80', 200],
    ['inner.test:8080', 200],
    ['rebound.test', 403],
    ['127.0.0.1.rebound.test', 403],
  ])('the Host header %s gets %i', async (host, status) => {
    expect((await call('GET', '/v1/info', undefined, { host })).status).toBe(status);
  });

  test('only a listed site may call with a key, and never with the cookie', async () => {
    expect((await call('GET', '/v1/info', undefined, { origin: 'https://other.test' })).code).toBe('FORBIDDEN');
    const origin = 'https://shop.test';
    const { headers } = await bare('OPTIONS', '/v1/info', {
      origin,
      'access-control-request-headers': 'authorization',
    });
    expect(headers).toMatchObject({
      'access-control-allow-origin': origin,
      'access-control-allow-headers': 'authorization',
    });
    expect(headers['access-control-allow-credentials']).toBeUndefined();
    expect((await call('GET', '/v1/info', undefined, { origin })).status).toBe(200);
    const [cookie] = (await call('POST', '/v1/session')).headers['set-cookie'][0].split(';');
    expect((await bare('GET', '/v1/info', { origin, cookie })).code).toBe('FORBIDDEN');
  });
});

describe('bodies', () => {
  test.each([
    ['a BOM and CRLF', '\uFEFF{\r\n"command": "echo hi"\r\n}\r\n', {}],
    ["curl's default type", '{"command":"echo hi"}', { 'content-type': 'application/x-www-form-urlencoded' }],
    ['an offer of HTTP/2', '{"command":"echo hi"}', { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c' }],
    ['stdin in base64', { command: 'cat', stdin: { base64: 'aGkK' } }, {}],
  ])('JSON with %s is taken', async (_name, body, headers) => {
    expect((await call('POST', `${CHAT}/exec`, body, headers)).json.stdout).toBe('hi\n');
  });

  test.each([
    ['broken JSON', '{"command": hunter2}', /not valid JSON/],
    ['Latin-1', Buffer.from('{"command":"é"}', 'latin1'), /not UTF-8/],
    ['a misspelt field', { command: 'true', timeout: 5 }, /timeout/],
    ['a part that is not there', { command: 'cat', stdin: { part: 0 } }, /parts/],
  ])('%s is refused with its cause', async (_name, body, cause) => {
    const { status, text } = await call('POST', `${CHAT}/exec`, body);
    expect([status, text]).toEqual([400, expect.stringMatching(cause)]);
    expect(text).not.toContain('hunter2');
  });

  test('a bad percent-encoding is refused, not guessed at', async () => {
    expect((await call('GET', '/v1/apps/app/chats/100%/state')).code).toBe('INVALID_INPUT');
    expect((await call('GET', `${CHAT}/file?path=%ff`)).code).toBe('INVALID_INPUT');
  });

  test('a declared length past the limit is refused before the body is sent', async () => {
    const headers = { 'content-length': 2 ** 30, connection: 'close' };
    expect((await call('POST', `${CHAT}/exec`, undefined, headers)).status).toBe(413);
    expect((await call('PUT', `${CHAT}/file?path=big`, undefined, headers)).status).toBe(413);
  });

  test('a stream past the limit is refused, and nothing of it is kept', async () => {
    async function* endless() {
      for (;;) yield Buffer.alloc(100_000);
    }
    const { files } = remote.chat('app', 'chat');
    await expect(files.write('big', endless())).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
    await expect(files.read('big')).rejects.toMatchObject({ code: 'NOT_FOUND' });
    const chunked = { 'transfer-encoding': 'chunked' };
    expect((await call('POST', `${CHAT}/exec`, ' '.repeat(9_000_000), chunked)).status).toBe(413);
  });

  test("a caller cannot name a path of the server's", async () => {
    const folder = skillFolder('private');
    const replies = [
      await call('POST', `/v1/skills?fileName=${folder}`),
      await call('POST', `/v1/skills?source=${folder}`),
      await call('POST', '/v1/skills', folder),
      await call('POST', '/v1/checks', { fileName: folder, data: folder }),
      await call('POST', '/v1/apps', { id: 'a', skills: [folder] }),
    ];
    expect(replies.map((reply) => reply.status)).toEqual([422, 400, 422, 422, 400]);
    expect(await box.skills.list()).toEqual([]);
  });
});

describe('rates', () => {
  test('a key past its rate is told to wait, and other keys are not', async () => {
    const limited = await startServer({ requestsPerSecond: 0.001 });
    expect((await limited.call('GET', '/v1/info')).status).toBe(200);
    expect(await limited.call('GET', '/v1/info')).toMatchObject({ status: 429, headers: { 'retry-after': '1' } });
    expect((await limited.bare('GET', '/v1/info', bearer((await limited.box.keys.create()).key))).status).toBe(200);
  });

  test('wrong keys are throttled without locking out a right one', async () => {
    const own = await startServer();
    let status = 401;
    while (status === 401) ({ status } = await own.bare('GET', '/v1/info', bearer('wrong')));
    expect(status).toBe(429);
    expect((await own.call('GET', '/v1/info')).status).toBe(200);
  });
});

describe('what a sandbox made is never a page', () => {
  const asDownload = {
    'content-type': 'application/octet-stream',
    'content-disposition': expect.stringMatching(/^attachment/),
    'content-security-policy': expect.stringContaining('sandbox'),
    'x-content-type-options': 'nosniff',
  };

  test.each(['page.html', 'image.svg', 'a"\r\nset-cookie: b=c;.html'])('%j is a download', async (name) => {
    await chat.files.write(name, '<script>alert(1)</script>');
    const direct = await call('GET', `${CHAT}/file?path=${encodeURIComponent(name)}`);
    const linked = await bare('GET', (await chat.files.url(name)).slice(url.length));
    for (const { headers, text } of [direct, linked]) {
      expect(text).toBe('<script>alert(1)</script>');
      expect(headers).toMatchObject(asDownload);
      expect(headers['set-cookie']).toBeUndefined();
    }
  });

  test('a link shows a picture as one, and stops working when changed or old', async () => {
    await chat.files.write('chart.PNG', 'pixels');
    const link = (await chat.files.url('chart.PNG', { expiresInSeconds: 60 })).slice(url.length);
    expect((await bare('GET', link)).headers).toMatchObject({ ...asDownload, 'content-type': 'image/png' });
    expect((await bare('GET', link.replace('/links/', '/links/A'))).status).toBe(403);
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 61_000 });
    expect((await bare('GET', link).finally(vi.useRealTimers)).status).toBe(403);
  });

  test("a server in the sandbox gets none of the caller's headers, and sets none", async () => {
    const script = `require('http').createServer((request, response) => response
      .writeHead(302, { 'content-type': 'text/html', 'set-cookie': 'a=b', location: '/' })
      .end(JSON.stringify(request.headers))).listen(8000, () => console.log('up'))`;
    await chat.files.write('server.cjs', script);
    const server = chat.process(await chat.spawn('node server.cjs'));
    await expect.poll(async () => (await server.logs()).text, { timeout: 30_000 }).toContain('up');
    const { status, headers, text } = await call('POST', `${CHAT}/fetch?port=8000`, undefined, { cookie: 'mine=yes' });
    expect([status, headers['set-cookie'], headers.location]).toEqual([200, undefined, undefined]);
    expect(headers).toMatchObject(asDownload);
    expect(text).toContain('host');
    expect(text).not.toContain(key);
    expect(text).not.toContain('mine=yes');
  });
});

describe('the console', () => {
  test.each(['/', '/skills/a.b', '/chat?app=a&id=b', '/../package.json', '/..%2F..%2Fpackage.json'])(
    '%s is its page, under a strict policy',
    async (path) => {
      const { headers, text } = await bare('GET', path);
      expect(text).toMatch(/^<!doctype html>/i);
      expect(headers['content-security-policy']).toMatch(
        /default-src 'none'; script-src 'self';.*frame-ancestors 'none'/,
      );
    },
  );

  test('its script is cached, and a missing one or an unknown operation is no page', async () => {
    const [, script] = /src="(\/assets\/[^"]+)"/.exec((await bare('GET', '/')).text);
    expect((await bare('GET', script)).headers['cache-control']).toContain('immutable');
    expect((await bare('GET', '/assets/gone.js')).status).toBe(404);
    expect((await call('GET', '/v1/nothing')).code).toBe('NOT_FOUND');
  });
});
