import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listening } from '../network/servers.js';
import { sh } from '../skills/fixtures.js';
import { writeTree } from '../support/folders.js';
import { throughEachFront } from './fronts/index.js';
import { frontWithMount } from './private-mounts.js';

const site = writeTree({
  'work/page': 'hello\n',
  // All these names lead to this file's server, so only the policy tells them apart.
  hosts: '127.0.0.1 localhost allowed.test fetch.test curl.test git.test urllib.test command.test\n',
});
sh(
  `git -C work init -q; git -C work add .; git -C work -c user.name=t -c user.email=t@t commit -qm one
  git clone -q --bare work r.git; git -C r.git update-server-info`,
  site,
);
const hostsAsked = new Set();
const port = await listening(
  createServer((request, response) => {
    hostsAsked.add(request.headers.host);
    const file = join(site, request.url.split('?')[0]);
    if (existsSync(file)) response.end(readFileSync(file));
    else response.writeHead(404).end();
  }),
);

const clients = Object.entries({
  fetch: (url) => `node -e 'fetch("${url}/work/page").then((r) => r.text()).then((text) => console.log(text.trim()))'`,
  curl: (url) => `curl -fsS ${url}/work/page`,
  git: (url) => `git clone -q ${url}/r.git && cat r/page`,
  urllib: (url) =>
    `python3 -c 'import urllib.request as u; print(u.urlopen("${url}/work/page").read().decode().strip())'`,
});

throughEachFront((kind) => {
  async function chatCalling(hostFor) {
    const { front } = await frontWithMount(kind, ['--bind', join(site, 'hosts'), '/etc/hosts']);
    const entrypoints = Object.fromEntries(
      clients.map(([name, get]) => [name, get(`http://${hostFor(name)}:${port}`)]),
    );
    return front.chatWith({ entrypoints, network: { allow: [`allowed.test:${port}`, `127.0.0.1:${port}`] } });
  }

  test('fetch, curl, git and urllib in an entrypoint all reach an allowed host', async () => {
    const chat = await chatCalling(() => 'allowed.test');
    expect(await chat.run()).toMatchObject({
      steps: clients.map(([skill]) => ({ skill, status: 'ran', log: 'hello\n' })),
      warnings: [],
    });
  });

  test('on a refused host each fails without waiting for a timeout, and is said to be refused by policy', async () => {
    const chat = await chatCalling((client) => `${client}.test`);
    const { steps, warnings, exitCode } = await chat.run(`curl -fs http://command.test:${port}`);
    expect(steps).toMatchObject(clients.map(([skill]) => ({ skill, status: 'failed' })));
    expect(exitCode).not.toBe(0);
    for (const name of [...clients.map(([name]) => name), 'command']) {
      expect(warnings).toContainEqual(expect.stringMatching(`network policy refused ${name}\\.test.*allow list`));
      expect(hostsAsked).not.toContain(`${name}.test:${port}`);
    }
  });
});
