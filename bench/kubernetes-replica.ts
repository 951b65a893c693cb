// Run by kubernetes.ts, with a cluster and an empty PostgreSQL in its environment. Prints a row of results a line.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import pg from 'pg';
import { type Chat, Warmbox } from 'warmbox';
import { publishSkills, toFirstOutput } from './fixtures.js';
import { figureOf, type Report, scratchFolder, sideBySide } from './measure.js';

const CHATS = 40;
const TURNS_EACH = 50;
const PROBE = `process.on('message', () => { gc(); gc(); process.send({ ...process.memoryUsage(), ...process.cpuUsage() }) })`;

type Usage = NodeJS.MemoryUsage & NodeJS.CpuUsage;
type Work = { transactions: number; rows: number; stored: number; logged: number };

const report: Report = (row) => console.log(JSON.stringify(row));
const single = (name: string, value: number, unit: string): void => report({ name, figure: figureOf([value]), unit });

const server = fork('dist/cli.cjs', ['--json', 'serve', '--port', '0', '--spares', '0', '--quiet'], {
  execArgv: ['--expose-gc', '--import', `data:text/javascript,${encodeURIComponent(PROBE)}`],
  env: { ...process.env, WARMBOX_DATA_DIR: scratchFolder(), WARMBOX_DATABASE_URL: 'postgres://' },
  stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
});
const database = new pg.Client();

async function usage(): Promise<Usage> {
  server.send('usage');
  return (await once(server, 'message'))[0];
}

async function databaseWork(): Promise<Work> {
  // A connection reports its counts late, or as it ends. The replica's pool opens new ones.
  await delay(200);
  await database.query(`select pg_terminate_backend(pid, 5000) from pg_stat_activity
    where backend_type = 'client backend' and pid <> pg_backend_pid() and state = 'idle'`);
  await delay(200);
  const { rows } = await database.query<Work>(`select xact_commit::float8 as transactions,
    (tup_inserted + tup_updated)::float8 as rows, pg_database_size(datname)::float8 as stored,
    (pg_current_wal_lsn() - '0/0')::float8 as logged from pg_stat_database where datname = current_database()`);
  if (!rows[0]) throw new Error('PostgreSQL keeps no statistics for this database.');
  return rows[0];
}

async function newChats(box: Warmbox): Promise<void> {
  await box.apps.save({ id: 'cold', startupScript: 'true' });
  await box.apps.save({ id: 'spare', startupScript: 'true', spares: 1 });
  const after = (app: string) => (round: number) => box.chat(app, `${round}`).remove();
  const { cold, spare } = await sideBySide(
    {
      cold: { run: (round) => toFirstOutput(box.chat('cold', `${round}`), 'cold'), after: after('cold') },
      spare: {
        before: () => box.apps.warm('spare'),
        run: (round) => toFirstOutput(box.chat('spare', `${round}`), 'spare'),
        // The next spare is waited for, so that its pod does not slow the baseline's.
        after: (round) => Promise.all([after('spare')(round), box.apps.warm('spare')]),
      },
    },
    { rounds: 6, warmUp: 1 },
  );
  report({
    name: 'new chat from a spare, over HTTP, to first output',
    figure: spare,
    baseline: { name: 'a new pod', figure: cold },
    target: { fasterBy: 20 },
  });
}

async function wakeChats(box: Warmbox): Promise<Chat[]> {
  await box.apps.save({ id: 'many', startupScript: 'true', skills: await publishSkills(box, 3) });
  const chats = Array.from({ length: CHATS }, (_, index) => box.chat('many', `${index}`));
  const before = await usage();
  for (let at = 0; at < CHATS; at += 8) await Promise.all(chats.slice(at, at + 8).map((chat) => chat.prepare()));
  const after = await usage();
  const each = (of: (usage: Usage) => number): number => (of(after) - of(before)) / CHATS / 1024;
  single('replica: resident memory before its chats', before.rss / 2 ** 20, 'MiB');
  single(
    `replica: heap and buffers for each of ${CHATS} awake chats`,
    each((now) => now.heapUsed + now.external),
    'KiB',
  );
  single(
    `replica: growth of resident memory for each of ${CHATS} awake chats`,
    each((now) => now.rss),
    'KiB',
  );
  const current = 'cat /sys/fs/cgroup/memory.current || cat /sys/fs/cgroup/memory/memory.usage_in_bytes';
  const used = await Promise.all(chats.map(async (chat) => Number((await chat.exec(current)).stdout) / 2 ** 20));
  report({ name: "node: memory of an idle sandbox's container", figure: figureOf(used), unit: 'MiB' });
  return chats;
}

async function turns(chats: Chat[]): Promise<void> {
  const takeTurns = (count: number): Promise<unknown> =>
    Promise.all(
      chats.map(async (chat) => {
        for (let turn = 0; turn < count; turn++) {
          await chat.prepare();
          await chat.exec('true');
        }
      }),
    );
  await takeTurns(10);
  const [workBefore, before, began] = [await databaseWork(), await usage(), performance.now()];
  await takeTurns(TURNS_EACH);
  const [seconds, after, work] = [(performance.now() - began) / 1000, await usage(), await databaseWork()];
  const count = CHATS * TURNS_EACH;
  const each = (key: keyof Work): number => (work[key] - workBefore[key]) / count;
  single(
    'turns with 3 skills and one command; client, replica, database and cluster share the cores',
    count / seconds,
    '/s',
  );
  single('replica: CPU for each turn', (after.user + after.system - before.user - before.system) / 1000 / count, 'ms');
  single('PostgreSQL: transactions for each turn, reads too', each('transactions'), 'transactions');
  single('PostgreSQL: rows written for each turn', each('rows'), 'rows');
  single('PostgreSQL: stored for each turn', each('stored'), 'bytes');
  single('PostgreSQL: write-ahead log for each turn', each('logged'), 'bytes');
}

try {
  if (!server.stdout) throw new Error('The server has no output to read.');
  const { url, firstKey } = JSON.parse((await once(createInterface(server.stdout), 'line'))[0]);
  const box = await Warmbox.connect({ url, apiKey: firstKey });
  await database.connect();
  await newChats(box);
  const chats = await wakeChats(box);
  await turns(chats);
  await Promise.all(chats.map((chat) => chat.remove()));
  await box.close();
} finally {
  await database.end();
  server.disconnect();
  server.kill();
}
