import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import pg from 'pg';
import { afterAll, expect, test } from 'vitest';
import { Warmbox } from '../../src/index.js';
import { packageFile } from '../../src/package-files.js';
import { output, publish } from '../support/chats.js';
import { tempFolder } from '../support/folders.js';
import { startPostgres } from '../support/postgres.js';
import { objects, POD_UID } from './cluster-admin.js';

const CHATS = 30;
const RECOVERY_MS = 15_000;
const databaseUrl = await (await startPostgres())();
const children = [];

afterAll(() => {
  for (const child of children) child.kill('SIGKILL');
});

async function startReplica(apiKey) {
  const env = { ...process.env, WARMBOX_DATABASE_URL: databaseUrl, WARMBOX_SECRET_KEY: 'one key for all replicas' };
  const args = ['--data-dir', tempFolder(), '--json', 'serve', '--port', '0', '--spares', '0', '--quiet'];
  const child = spawn(process.execPath, [packageFile('dist/cli.cjs'), ...args], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  children.push(child);
  const { url, firstKey } = JSON.parse((await once(createInterface(child.stdout), 'line'))[0]);
  return { child, apiKey: apiKey ?? firstKey, box: await Warmbox.connect({ url, apiKey: apiKey ?? firstKey }) };
}

async function query(text) {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

/** One end user, who takes turn after turn through whichever replica the load balancer offers. */
class User {
  acknowledged = [];
  pods = new Set();
  reruns = 0;
  /** When the latest turn that was answered had begun. */
  answeredSince = 0;
  attempts = 0;

  constructor(id) {
    this.id = id;
  }

  async turn({ box }) {
    const chat = box.chat('shared', this.id);
    const [began, name] = [Date.now(), `${this.attempts++}`];
    const { steps } = await chat.prepare();
    if (this.pods.size > 0) this.reruns += steps.filter(({ status }) => status !== 'skipped').length;
    await chat.files.write(`notes/${name}`, `${name}\n`);
    this.acknowledged.push(name);
    this.pods.add(await output(chat, POD_UID));
    this.answeredSince = Math.max(this.answeredSince, began);
  }
}

test('30 chats on three replicas outlive one that is paused and resumed, and one that is killed', async () => {
  const first = await startReplica();
  const replicas = [first, ...(await Promise.all([1, 2].map(() => startReplica(first.apiKey))))];
  const [survivor, paused, killed] = replicas;
  await publish(first.box, 'counted', 'echo entrypoint >> /workspace/runs');
  await first.box.apps.save({ id: 'shared', startupScript: 'echo startup >> runs', skills: ['counted'] });
  const users = Array.from({ length: CHATS }, (_, index) => new User(`chat-${index}`));
  await Promise.all(users.map((user, index) => user.turn(replicas[index % 3])));
  const owners = () => query('select distinct owner from chats');
  expect(await owners()).toHaveLength(3);

  let offered = replicas;
  let isOver = false;
  let round = 0;
  // A request that is stuck in a paused replica is given up on, and still acts when that replica resumes.
  const abandoned = [];
  const stopping = new AbortController();
  const stopped = once(stopping.signal, 'abort');
  const traffic = users.map(async (user) => {
    while (!isOver) {
      const replica = offered[round++ % offered.length];
      const turn = user.turn(replica).catch(() => {});
      abandoned.push(turn);
      await (replica === paused && !stopping.signal.aborted ? Promise.race([turn, stopped]) : turn);
      await delay(700);
    }
  });

  /** How long until every chat had answered a turn that began after the event. */
  async function recoveryFrom(replica, signal, remaining) {
    await delay(1500);
    const at = Date.now();
    process.kill(replica.child.pid, signal);
    offered = remaining;
    stopping.abort();
    const late = () => users.filter(({ answeredSince }) => answeredSince <= at).map(({ id }) => id);
    await expect.poll(late, { timeout: 90_000, interval: 100 }).toEqual([]);
    return Date.now() - at;
  }

  const recoveries = {
    paused: await recoveryFrom(paused, 'SIGSTOP', [survivor, killed]),
    resumed: await recoveryFrom(paused, 'SIGCONT', replicas),
    killed: await recoveryFrom(killed, 'SIGKILL', [survivor, paused]),
  };
  isOver = true;
  await Promise.all([...traffic, ...abandoned]);
  console.log('Every chat answered again within (ms):', recoveries);

  for (const user of users) {
    const chat = paused.box.chat('shared', user.id);
    const notes = user.acknowledged.map((name) => `notes/${name}`).join(' ');
    expect((await output(chat, `cat runs ${notes}`)).split('\n')).toEqual([
      'startup',
      'entrypoint',
      ...user.acknowledged,
    ]);
    expect([user.pods.size, user.reruns], user.id).toEqual([1, 0]);
  }
  const [{ value: installation }] = await query(`select value from meta where name = 'installation'`);
  const selector = `warmbox.installation=${installation}`;
  const pods = (await objects('pods', selector)).map(({ metadata }) => metadata.uid);
  expect(pods.sort()).toEqual(users.flatMap((user) => [...user.pods]).sort());
  expect(await objects('pvc', selector)).toHaveLength(CHATS);
  expect(Math.max(...Object.values(recoveries))).toBeLessThan(RECOVERY_MS);

  await Promise.all(users.map(({ id }) => survivor.box.chat('shared', id).remove()));
  await expect.poll(() => objects('pods,pvc', selector), { timeout: 60_000, interval: 1000 }).toEqual([]);
}, 400_000);
