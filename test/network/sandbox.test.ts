import { execFileSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTcpServer } from 'node:net';
import { join } from 'node:path';
import { afterEach, beforeAll, expect, test, vi } from 'vitest';
import { openBox } from '../support/box.js';
import { skillFolder, writeTree } from '../support/folders.js';
import { companyProxy, listening } from './servers.js';

// The tests' own network: names under example.test and one private address lead to loopback, and nothing else exists.
const lookedUp = vi.hoisted(() => []);
vi.mock('../../src/network/dial.js', async (original) => {
  const real = await original();
  return {
    ...real,
    dial: (_addresses, port, signal) => real.dial(['127.0.0.1'], port, signal),
    async resolveHost(host) {
      lookedUp.push(host);
      if (host === '10.0.0.5') return [host];
      return /^localhost$|^127\.0\.0\.1$|\.example\.test$/.test(host) ? ['127.0.0.1'] : [];
    },
  };
});

const big = randomBytes(8 * 1024 * 1024);
const requests = [];
const fetchText = (url) => `node -e 'fetch("${url}").then((r) => r.text()).then(console.log)'`;
const urllibText = (url) => `python3 -c 'import urllib.request as u; print(u.urlopen("${url}").read().decode())'`;
let box;
let port;
let apps = 0;

async function chatWith(settings, on = box) {
  const id = `app${apps++}`;
  await on.apps.save({ id, ...settings });
  return on.chat(id, 'chat');
}
const allowed = () => ({ network: { allow: ['api.example.test', `127.0.0.1:${port}`] } });

beforeAll(async () => {
  const site = writeTree({ 'work/file': 'cloned\n' });
  const git = 'git init -q work && cd work && git add . && git -c user.name=t -c user.email=t@t commit -qm one';
  execFileSync('sh', ['-c', `${git} && git clone -q --bare . ../r.git && git -C ../r.git update-server-info`], {
    cwd: site,
  });
  const server = createServer((request, response) => {
    const [path] = request.url.split('?');
    requests.push(request.url);
    if (path === '/big') response.end(big);
    else if (path === '/echo') request.pipe(response);
    else if (path === '/cut') response.writeHead(200).write('half', () => request.socket.resetAndDestroy());
    else if (path === '/away') response.writeHead(302, { location: `http://other.example.test:${port}/inner` }).end();
    else if (path === '/') response.end('hello');
    else if (path.startsWith('/r.git/') && existsSync(join(site, path))) response.end(readFileSync(join(site, path)));
    else response.writeHead(404).end();
  });
  port = await listening(server);
  box = await openBox();
});
afterEach(() => vi.unstubAllEnvs());

test('fetch, curl, git and urllib in an entrypoint all reach an allowed host', async () => {
  const url = `http://api.example.test:${port}`;
  const lines = [fetchText(url), `curl -fsS ${url}; echo`, urllibText(url), `git clone -q ${url}/r.git; cat r/file`];
  await box.skills.publish(skillFolder('reach', { 'entrypoint.sh': `set -e\n${lines.join('\n')}` }));
  const chat = await chatWith({
    skills: ['reach'],
    network: { allow: [`api.example.test:${port}`, `127.0.0.1:${port}`] },
  });
  const { steps } = await chat.prepare();
  expect(steps).toMatchObject([{ status: 'ran', log: 'hello\nhello\nhello\ncloned\n' }]);
});

test('each of them fails on a refused host, which is not looked up, and the report says why', async () => {
  const url = `http://refused.example.test:${port}`;
  const lines = [fetchText(url), `curl -fsS ${url}`, urllibText(url), `git clone -q ${url}/r.git`];
  const startupScript = `${lines.map((line) => `${line} 2>/dev/null || echo failed`).join('\n')}\nexit 1`;
  const report = await (await chatWith({ startupScript, ...allowed() })).prepare();
  expect(report.steps).toMatchObject([{ status: 'failed', log: 'failed\n'.repeat(4) }]);
  expect(JSON.stringify(report)).toContain('network policy refused refused.example.test');
  expect(lookedUp).not.toContain('refused.example.test');
});

test("by default neither a name nor an address leads to the host's loopback", async () => {
  const chat = await chatWith({});
  const before = requests.length;
  for (const host of ['127.0.0.1', 'api.example.test']) {
    for (const flags of ['--noproxy "*"', '--noproxy ""', '--noproxy "" -p']) {
      expect((await chat.exec(`curl -fsS ${flags} http://${host}:${port}`)).exitCode).not.toBe(0);
    }
  }
  expect(requests).toHaveLength(before);
});

test('a redirect is judged like any other request', async () => {
  const chat = await chatWith(allowed());
  expect((await chat.exec(`curl -sSL http://api.example.test:${port}/away`)).stdout).toContain('not on the allow list');
  expect(requests).not.toContain('/inner');
});

test("a listed port of the host's loopback works, beside the sandbox's own servers", async () => {
  const chat = await chatWith({ network: { allow: [`localhost:${port}`] } });
  const own = `require("http").createServer((_, r) => r.end("own")).listen(80, () => require("child_process").exec(
    "curl -s localhost; curl -s --noproxy \\"\\" 127.0.0.1", (_, out) => { console.log(out); process.exit() }))`;
  const { stdout } = await chat.exec(`${fetchText(`http://localhost:${port}`)}; node -e '${own}'`);
  expect(stdout).toBe('hello\nownown\n');
});

test('a listed private address works, on the local driver without the proxy too', async () => {
  const chat = await chatWith({ network: { allow: [`10.0.0.5:${port}`] } });
  const { stdout } = await chat.exec(`curl -s 10.0.0.5:${port}; curl -s --noproxy '*' 10.0.0.5:${port}`);
  expect(stdout).toBe((process.env.WARMBOX_DRIVER ?? 'local') === 'local' ? 'hellohello' : 'hello');
});

test('large transfers arrive whole, and cut ones fail, by each way out', async () => {
  const chat = await chatWith({ network: { allow: [`api.example.test:${port}`, `127.0.0.1:${port}`] } });
  const url = `http://api.example.test:${port}`;
  for (const flags of ['', '-p', '--noproxy "*"']) {
    const curl = `curl -fsS ${flags}`;
    const { stdout } = await chat.exec(`${curl} ${url}/big | ${curl} --data-binary @- ${url}/echo | sha256sum`);
    expect(stdout).toContain(createHash('sha256').update(big).digest('hex'));
    expect((await chat.exec(`${curl} ${url}/cut`)).exitCode).not.toBe(0);
  }
});

test('a program that does not read holds the server back, and a new policy cuts it off', async () => {
  let sent = 0;
  let isClosed = false;
  const endless = await listening(
    createTcpServer((socket) => {
      const send = () => socket.write(big.subarray(0, 1 << 20), (error) => error || (++sent && send()));
      socket.on('close', () => (isClosed = true));
      send();
    }),
  );
  await box.apps.save({ id: 'stalled', network: { allow: [`127.0.0.1:${endless}`] } });
  const chat = box.chat('stalled', 'chat');
  await chat.exec(
    `exec 3</dev/tcp/127.0.0.1/${endless}; head -c 1000 <&3 >/dev/null; sleep 99 >/dev/null 2>&1 & sleep 1`,
  );
  expect(sent).toBeLessThan(64);
  expect(isClosed).toBe(false);
  await box.apps.save({ id: 'stalled', network: 'none' });
  await chat.exec('true');
  await expect.poll(() => isClosed, { timeout: 20_000 }).toBe(true);
});

test('npm, pip and apt use the mirrors, under an allow list too', async () => {
  const mirror = `http://mirror.example.test:${port}`;
  const mirrored = await openBox({
    mirrors: { npm: `${mirror}/npm/`, pypi: `${mirror}/simple`, apt: `${mirror}/debian` },
  });
  const chat = await chatWith({ network: { allow: [] } }, mirrored);
  await chat.exec(`npm view left; pip download --no-deps right
    echo 'deb http://example.debian.org/debian stable main' > /tmp/sources.list
    apt-get update -o Dir::Etc::SourceList=/tmp/sources.list -o Dir::Etc::SourceParts=-`);
  expect(requests).toEqual(expect.arrayContaining(['/npm/left', '/simple/right/', '/debian/dists/stable/InRelease']));
});

test("a host behind a proxy reaches ports 80 and 443, and keeps the proxy's password", async () => {
  const { url } = await companyProxy(port);
  for (const name of ['http_proxy', 'https_proxy']) vi.stubEnv(name, url);
  vi.stubEnv('no_proxy', 'localhost');
  const chat = await chatWith({});
  const { stdout } = await chat.exec(
    `${fetchText('http://far.test/a')}; ${fetchText('http://far.test:443')}; curl -s far.test/b; env | grep 'p%40ss'`,
  );
  expect(stdout).toBe('proxied http://far.test/a\nhello\nproxied http://far.test/b');
});
