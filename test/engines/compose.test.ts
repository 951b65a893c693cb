import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { packageFile } from '../../src/package-files.js';
import { imageSources } from '../../src/sandbox/drivers/docker/images.js';
import { tempFolder, writeTree } from '../support/folders.js';
import { documented, shell } from './documented.js';

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

// The engine and the checkout may be in use, so this has a project, a port and a deploy/.env of its own.
const checkout = tempFolder();
const jail = process.env.WARMBOX_TEST_JAIL;
const port = await freePort();
const url = `http://127.0.0.1:${port}`;
const env = { COMPOSE_PROJECT_NAME: `warmbox-test-${randomBytes(4).toString('hex')}`, WARMBOX_PORT: `${port}` };
const sh = shell({ cwd: checkout, env, prefix: jail ? [packageFile('scripts/engines/jail.sh'), 'visit', jail] : [] });
const compose = (command) => sh(`docker compose -f deploy/compose.yaml ${command}`);
const warmbox = (command) => sh(`node "${packageFile('dist/cli.cjs')}" --url ${url} ${command}`);
const healthy = () => expect.poll(() => sh(`curl -fsS ${url}/health`), { timeout: 30_000 }).toContain('ok');
const MACHINE = '203.0.113.7';
let printed;
let sandboxes;

async function api(path, body) {
  const data = body ? `-d '${JSON.stringify(body)}'` : '';
  return JSON.parse(await sh(`curl -sS -H "Authorization: Bearer $WARMBOX_API_KEY" ${url}/v1${path} ${data}`));
}

async function expectChatKept() {
  const turn = await api('/apps/demo/chats/one/prepare', {});
  expect(turn).toMatchObject({ start: 'wake', steps: [{ status: 'skipped' }, { status: 'skipped' }] });
  expect(await warmbox(`run --app demo --chat one -- bash -c 'cat runs /opt/mine; echo \${#TOKEN}'`)).toBe(
    'startup\nentrypoint\nkept\n12',
  );
}

beforeAll(async () => {
  const manifests = ['package.json', 'package-lock.json', 'tsconfig.json', 'tsconfig.types.json'];
  for (const entry of [...manifests, 'deploy', 'examples', 'images', 'scripts', 'src']) {
    const filter = (path) => !path.endsWith('/.env');
    cpSync(packageFile(entry), join(checkout, entry), { recursive: true, filter });
  }
  const { sandbox, runtime } = imageSources({});
  if (jail) await sh(`docker rmi --force --no-prune ${sandbox.name} ${runtime.name} || true`);
  if (jail) await sh(`ip addr replace ${MACHINE}/32 dev lo`);
  printed = await sh(documented('up -d --build'));
  env.WARMBOX_API_KEY = /wb_[\w-]+/.exec(printed)?.[0];
  const query = `select value from meta where name = 'installation'`;
  sandboxes = `--filter label=warmbox.installation=${await compose(`exec database psql -U warmbox -Atc "${query}"`)}`;
}, 1_200_000);

afterAll(async () => {
  await compose('down --volumes --rmi local');
  if (sandboxes) await sh(`docker ps --all --quiet ${sandboxes} | xargs -r docker rm --force --volumes`);
});

test('the documented commands end with a server that is well, and a link that signs in to its console', async () => {
  expect(printed).toContain('Sandboxes can run here.');
  const [link] = new RegExp(`${url}/signin\\S+`).exec(printed);
  const page = await sh(`curl -fsSL --cookie-jar cookies '${link}'`);
  const [, script] = /<script[^>]* src="([^"]+)"/.exec(page);
  expect(await sh(`curl -fsS -o /dev/null -w '%{content_type}' ${url}${script}`)).toContain('javascript');
  expect(await sh(`curl -fsS --cookie cookies -H 'Origin: ${url}' ${url}/v1/info`)).toContain('"driver":"docker"');
});

test('the printed key publishes a skill, saves an app, and takes a turn in a container', async () => {
  const skill = writeTree({
    'SKILL.md': '---\nname: counted\ndescription: Counts its setups.\n---\n',
    'entrypoint.sh': 'echo entrypoint >> /workspace/runs',
  });
  await warmbox(`skill publish ${skill}`);
  const app = { startupScript: 'echo startup >> runs', skills: ['counted'], secrets: { TOKEN: 'twelve-chars' } };
  expect(await api('/apps', { id: 'demo', ...app })).toMatchObject({ warnings: [] });
  expect(await api('/apps/demo/chats/one/prepare', {})).toMatchObject({
    steps: [{ status: 'ran' }, { status: 'ran' }],
  });
  expect(await warmbox(`run --app demo --chat one -- bash -c 'echo kept > /opt/mine; ls /.dockerenv'`)).toBe(
    '/.dockerenv',
  );
});

test("a sandbox installs with apt through the server, and has neither the engine's socket nor the database", async () => {
  const exec = (command) => api('/apps/demo/chats/one/exec', { command });
  expect(await exec('apt-get install -y tree && tree --version')).toMatchObject({ exitCode: 0 });
  expect((await exec('ls /var/run/docker.sock')).stderr).toContain('No such file');
  expect((await exec('curl -sS http://database:5432')).stdout).toContain('The network policy refused database:5432');
});

// Only the project's own engine has a network that a test may change.
if (jail) {
  test("a sandbox is refused the machine's own public address, which the server's container does not have", async () => {
    const { stdout } = await api('/apps/demo/chats/one/exec', { command: `curl -sS http://${MACHINE}:8099` });
    expect(stdout).toContain("one of the host's own addresses");
  });
}

test("the command line in the server's container makes a key, and reaches the server's chats", async () => {
  env.WARMBOX_API_KEY = JSON.parse(await compose('exec server warmbox key create --json')).key;
  expect(await warmbox('skill list')).toContain('counted');
  expect(await compose('exec server warmbox run --app demo --chat one -- cat /opt/mine')).toBe('kept');
});

test('a restart keeps files, records and secrets', async () => {
  await compose('restart server');
  await healthy();
  await expectChatKept();
});

test('so does a server that is killed and comes back within its lease', async () => {
  await compose('kill server');
  await compose('start server');
  await healthy();
  await expectChatKept();
});

test('down leaves nothing running, and up brings everything back', async () => {
  await compose('down');
  expect(await compose('ps --all --quiet')).toBe('');
  expect(await sh(`docker ps --quiet ${sandboxes}`)).toBe('');
  await compose('up -d');
  await healthy();
  await expectChatKept();
});
