import { setTimeout as delay } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Warmbox } from '../../src/index.js';
import { packageFile } from '../../src/package-files.js';
import { output, publish, statuses } from '../support/chats.js';
import { tempFolder } from '../support/folders.js';
import { POD_UID } from './cluster-admin.js';
import { documented, shell } from './documented.js';

const PASSWORD = 'for-this-test';
const env = { KUBECONFIG: process.env.WARMBOX_TEST_KUBECONFIG, KUBECACHEDIR: tempFolder() };
const sh = shell({ cwd: packageFile(), env });
const boxes = [];
let printed;

async function connect(host) {
  boxes.push(await Warmbox.connect({ url: `http://${host}`, apiKey: /wb_[\w-]+/.exec(printed)[0] }));
  return boxes.at(-1);
}

async function replicas() {
  const { items } = JSON.parse(await sh('kubectl -n warmbox get pods -o json'));
  return items.filter(({ metadata }) => !metadata.deletionTimestamp);
}

const eachReplica = async () => Promise.all((await replicas()).map(({ status }) => connect(`${status.podIP}:7070`)));
const addressOf = (namespace, name) =>
  sh(`kubectl -n ${namespace} get service ${name} -o 'jsonpath={.spec.clusterIP}'`);
const service = async () => connect(await addressOf('warmbox', 'warmbox'));

beforeAll(async () => {
  await sh(`
    kubectl -n default run database --image postgres:17 --env POSTGRES_USER=warmbox --env POSTGRES_PASSWORD=${PASSWORD} \\
      --port 5432 --expose
    kubectl -n default wait --for condition=Ready pod/database --timeout 100s
    until kubectl -n default exec database -- pg_isready -h 127.0.0.1; do sleep 0.3; done`);
  const commands = documented('kubectl apply -k deploy/kubernetes\n');
  printed = await sh(commands.replace('PASSWORD@HOST', `${PASSWORD}@${await addressOf('default', 'database')}`));
}, 300_000);

afterAll(() => Promise.all(boxes.map((box) => box.close())));

test('the documented commands give three ready replicas under the restricted standard, which doctor finds well', async () => {
  expect(printed).toContain('Sandboxes can run here.');
  expect((await replicas()).flatMap(({ status }) => status.containerStatuses)).toMatchObject(
    Array(3).fill({ ready: true, restartCount: 0 }),
  );
  expect(await sh('kubectl get namespace warmbox --show-labels')).toContain('enforce=restricted');
});

test('a chat that starts through one replica answers through the others and the Service, from one pod', async () => {
  const [first, ...others] = await eachReplica();
  await publish(first, 'counted', 'echo entrypoint >> /workspace/runs');
  const app = { startupScript: 'echo startup >> runs', skills: ['counted'], secrets: { TOKEN: 'twelve-chars' } };
  await others[0].apps.save({ id: 'demo', spares: 0, ...app });
  expect(statuses(await first.chat('demo', 'one').prepare())).toEqual(['ran', 'ran']);
  const pod = await output(first.chat('demo', 'one'), POD_UID);
  for (const box of [...others, await service()]) {
    const chat = box.chat('demo', 'one');
    expect(statuses(await chat.prepare())).toEqual(['skipped', 'skipped']);
    expect(await output(chat, `cat runs; echo \${#TOKEN}; ${POD_UID}`)).toBe(`startup\nentrypoint\n12\n${pod}`);
  }
  expect(await output(first.chat('demo', 'one'), 'python -c "print(6 * 7)"; node -p "6 * 7"')).toBe('42\n42');
});

test("the Service serves the console under the cluster's names for it and the public one, and under no other", async () => {
  const address = await addressOf('warmbox', 'warmbox');
  const get = (host) => sh(`curl -sS -H 'Host: ${host}' http://${address}/`);
  for (const host of ['warmbox.example.com', 'warmbox.warmbox', 'warmbox.warmbox.svc.cluster.local']) {
    expect(await get(host)).toContain('<title>warmbox</title>');
  }
  expect(await get('other.example.com')).toContain('FORBIDDEN');
});

test('a rolling update refuses no connection, fails no turn and keeps the files', async () => {
  const chat = (await service()).chat('demo', 'one');
  await chat.files.write('mine', 'kept');
  const address = await addressOf('warmbox', 'warmbox');
  const [failures, turns] = [[], []];
  let isOver = false;
  async function repeat(call) {
    while (!isOver) await Promise.all([call().catch(({ message }) => failures.push(message)), delay(100)]);
  }
  const traffic = [
    repeat(() => sh(`curl -fsS -m 10 http://${address}/health`)),
    repeat(async () => turns.push(await chat.prepare())),
  ];
  const old = (await replicas()).map(({ metadata }) => `pod/${metadata.name}`).join(' ');
  try {
    await sh(`
      kubectl -n warmbox rollout restart deploy/warmbox
      kubectl -n warmbox rollout status deploy/warmbox --timeout 100s
      kubectl -n warmbox wait --for delete ${old} --timeout 60s`);
  } finally {
    isOver = true;
    await Promise.all(traffic);
  }
  turns.push(await chat.prepare());
  expect(failures).toEqual([]);
  expect(statuses(turns.find(({ start }) => start === 'wake'))).toEqual(['ran', 'ran']);
  expect(await chat.files.readText('mine')).toBe('kept');
});
