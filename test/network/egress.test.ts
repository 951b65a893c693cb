import { once } from 'node:events';
import { createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { beforeAll, describe, expect, test } from 'vitest';
import { createEgress, MAX_CONNECTIONS } from '../../src/network/egress.js';
import { upstreamProxy } from '../../src/network/upstream-proxy.js';
import { companyProxy, listening } from './servers.js';

let port;
let accepted = 0;
const refused = { code: 'NETWORK_REFUSED' };

beforeAll(async () => {
  port = await listening(createServer({ allowHalfOpen: true }, (socket) => ++accepted && socket.pipe(socket)));
});

function withDns(policy, answer, env = {}) {
  const asked = [];
  const resolve = async (host) => asked.push(host) && answer(host);
  return { egress: createEgress(policy, {}, { resolve, env }), asked };
}

test.each(['localhost', '127.0.0.1'])('a listed %s is reached, and answers after a half-close', async (host) => {
  const socket = await createEgress({ allow: [`${host}:${port}`] }, {}).connect(host, port);
  expect(await text(socket.end('hello'))).toBe('hello');
});

test("public keeps every spelling of the host's loopback out, and says why", async () => {
  const egress = createEgress('public', {});
  const before = accepted;
  for (const host of ['localhost', '127.0.0.1', '2130706433', '[::ffff:7f00:1]', 'a\r\nb']) {
    await expect(egress.connect(host, port)).rejects.toMatchObject(refused);
  }
  expect(accepted).toBe(before);
  expect(egress.refusalCount).toBe(5);
  expect(egress.refusalsSince(0)).toHaveLength(3);
  expect(egress.refusalsSince(0)[1]).toContain(`refused 127.0.0.1:${port}: it is on the host's loopback`);
  expect(egress.refusalsSince(5)).toEqual([]);
});

test('a listed name that resolves to loopback is refused', async () => {
  const { egress } = withDns({ allow: ['api.example.test'] }, () => ['127.0.0.1']);
  await expect(egress.connect('api.example.test', port)).rejects.toMatchObject(refused);
  expect(await egress.lookup('api.example.test')).toBe(false);
});

test('the address that was judged is the one dialled', async () => {
  const { egress, asked } = withDns({ allow: ['a.example.test', `127.0.0.1:${port}`] }, () => [
    '127.0.0.2',
    '127.0.0.1',
  ]);
  const socket = await egress.connect('a.example.test', port);
  expect([socket.remoteAddress, asked]).toEqual(['127.0.0.1', ['a.example.test']]);
  egress.close();
  expect(socket.destroyed).toBe(true);
});

test.each(['none', { allow: ['api.example.test'] }])('under %j a refused name is never looked up', async (policy) => {
  const { egress, asked } = withDns(policy, () => []);
  for (let i = 0; i < 300; i++) expect(await egress.lookup(`secret${i}.example.test`)).toBe(false);
  await expect(egress.connect('secret.example.test', 443)).rejects.toMatchObject(refused);
  expect(asked).toEqual([]);
  expect(egress.refusalsSince(0)).toHaveLength(6);
});

test('a new policy closes only what it refuses, connections under way too', async () => {
  const egress = createEgress({ allow: [`localhost:${port}`, `127.0.0.1:${port}`] }, {});
  const [kept, cut] = await Promise.all([egress.connect('localhost', port), egress.connect('127.0.0.1', port)]);
  const underWay = egress.connect('127.0.0.1', port);
  egress.setPolicy({ allow: [`localhost:${port}`] });
  await expect(underWay).rejects.toMatchObject(refused);
  expect(cut.destroyed).toBe(true);
  expect(await text(kept.end('still here'))).toBe('still here');
});

test('a closed port, an unknown name and a cancelled call are no refusals', async () => {
  const server = createServer();
  const closedPort = await listening(server);
  await once(server.close(), 'close');
  const { egress } = withDns({ allow: ['127.0.0.1', 'x.example.test'] }, (host) =>
    host === '127.0.0.1' ? [host] : [],
  );
  await expect(egress.connect('127.0.0.1', closedPort)).rejects.toThrow(/Could not connect.*ECONNREFUSED/);
  await expect(egress.connect('x.example.test', 80)).rejects.toThrow(/does not resolve/);
  await expect(egress.connect('127.0.0.1', port, AbortSignal.abort())).rejects.toMatchObject({ code: 'CANCELLED' });
  expect(egress.refusalCount).toBe(0);
});

test("a sandbox cannot hold more than its share of the host's sockets", async () => {
  const { egress } = withDns('public', () => new Promise(() => {}));
  for (let i = 0; i < MAX_CONNECTIONS; i++) void egress.lookup('slow.example.test');
  await expect(egress.connect('slow.example.test', 443)).rejects.toThrow(/connections at once/);
});

describe('behind a proxy', () => {
  async function proxied(answer = () => []) {
    const { url, seen } = await companyProxy(port);
    return { seen, ...withDns('public', answer, { HTTPS_PROXY: url, http_proxy: url }) };
  }

  test('a name that only the proxy resolves is tunnelled', async () => {
    const { egress, seen } = await proxied();
    expect(await egress.lookup('api.example.test')).toBe(true);
    expect(await text((await egress.connect('api.example.test', 443)).end('hi'))).toBe('hi');
    await expect(egress.connect('api.example.test', 22)).rejects.toThrow(/proxy answered 403/);
    expect(seen).toEqual(['CONNECT api.example.test:443', 'CONNECT api.example.test:22']);
  });

  test('plain requests go to the judged host, whichever they name', async () => {
    const { egress, seen } = await proxied();
    const socket = await egress.connect('api.example.test', 80);
    socket.write('GET /a HTTP/1.1\r\nHost: other.test\r\n\r\n');
    socket.write('GET http://other.test/b HTTP/1.1\r\nHost: other.test\r\nConnection: close\r\n\r\n');
    expect(await text(socket)).toMatch(/200 OK.*proxied http:\/\/api.example.test\/a.*400 Bad Request/s);
    expect(seen).toEqual(['GET http://api.example.test/a api.example.test']);
  });

  test('it is not asked for inner names or addresses', async () => {
    const { egress, seen } = await proxied((host) => (host === 'inner.example.test' ? ['127.0.0.1'] : []));
    await expect(egress.connect('inner.example.test', port)).rejects.toMatchObject(refused);
    await expect(egress.connect('wiki', 443)).rejects.toThrow(/does not resolve/);
    expect(seen).toEqual([]);
  });

  test.each([
    ['*', false],
    ['x.test, .example.test', false],
    ['EXAMPLE.test:443', false],
    ['*.example.test', false],
    ['example.test:80', true],
    ['ample.test,10.0.0.0/8,::1,', true],
  ])('NO_PROXY=%s', (NO_PROXY, isProxied) => {
    const proxy = upstreamProxy({ HTTPS_PROXY: 'proxy.test:3128', NO_PROXY }, 'api.example.test', 443);
    expect(proxy?.href).toBe(isProxied ? 'http://proxy.test:3128/' : undefined);
  });
});
