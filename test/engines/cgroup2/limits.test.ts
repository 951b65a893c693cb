import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { kill, processesNamed } from '../../../src/sandbox/drivers/local/processes.js';
import {
  addUser,
  EXACT,
  FALLBACK,
  HOG,
  inCgroup,
  inCompany,
  inContainer,
  inLogin,
  inScope,
  inService,
  sh,
  startIn,
} from './machine.js';

const NO_CPU = 'memory by cgroup v2, processes by cgroup v2, CPU share by niceness, disk by a watchdog';

const FLOOD = `perl -e 'while ($n < 200) { $pid = fork // last; $pid or close(STDOUT), close(STDERR), sleep(99), exit; $n++ } print $n'`;
const spin = (name) => `taskset -c 0 perl -e '$0 = "${name}"; 1 while 1'`;
const secondsRun = (pid) => Number.parseInt(readFileSync(`/proc/${pid}/schedstat`, 'utf8'), 10) / 1e9;

const delegatedScope = inScope('--user -p Delegate=yes');

beforeAll(() => {
  addUser('ann');
  // As systemd before version 252 has it for every user.
  const folder = `/etc/systemd/system/user@${addUser('bob')}.service.d`;
  sh(`mkdir -p ${folder}; printf '[Service]\nDelegate=\nDelegate=memory pids\n' >${folder}/old.conf`);
  sh(`systemctl daemon-reload; systemctl set-property user-$(id -u bob).slice DisableControllers=cpu`);
});

describe.each([
  ['root in the root cgroup', EXACT, [inCgroup('')]],
  ['root in a service without Delegate=yes', FALLBACK, [inService('')]],
  ['root in a container, among other processes', EXACT, [inScope('-p Delegate=yes'), inContainer, inCompany]],
  [
    'a user in a service with Delegate=yes, among other processes',
    EXACT,
    [inService('--uid ann -p Delegate=yes'), inCompany],
  ],
  ['a user in a delegated scope', EXACT, [inLogin('ann'), delegatedScope]],
  ['a user in a delegated scope with no cpu controller', NO_CPU, [inLogin('bob'), delegatedScope]],
  ['a user in a login shell', FALLBACK, [inLogin('ann')]],
])('%s', (_, mechanisms, ways) => {
  const limits = { memoryMb: 120, processes: 48 };
  let owner;

  beforeAll(async () => {
    owner = await startIn(ways);
    await owner.start('greedy', { limits: { ...limits, cpus: 0.25 }, background: true });
    await owner.start('other', { limits });
    // systemd takes back whatever it has not delegated.
    sh('systemctl daemon-reload');
    await owner.promote('greedy');
  });

  test('the doctor names what is in force', async () => {
    expect(await owner.limits()).toMatchObject({ detail: mechanisms, status: mechanisms === EXACT ? 'ok' : 'warn' });
  });

  test('a command past the memory limit is killed, the limit is named, and the next one works', async () => {
    expect((await owner.run('greedy', HOG)).exitCode).toBe(137);
    expect(await owner.limitHit('greedy')).toBe('the memory limit of 120 MB');
    expect(await owner.output('greedy', 'echo next')).toBe('next');
  });

  test('a quarter share gets about a quarter of the time that a whole one does', async () => {
    const ids = ['greedy', 'other'];
    const runs = ids.map((id) => owner.run(id, spin(id)));
    await expect.poll(() => ids.flatMap(processesNamed)).toHaveLength(2);
    const pids = ids.flatMap(processesNamed);
    const before = pids.map(secondsRun);
    // A stall of the emulator is charged to whichever runs then, and evens out later.
    const ratio = () => {
      const [quarter, whole] = pids.map((pid, index) => secondsRun(pid) - before[index]);
      return whole > 1 ? whole / quarter : 0;
    };
    try {
      await expect.poll(ratio, { interval: 300 }).toBeCloseTo(4, 0);
    } finally {
      for (const pid of pids) kill(pid);
      await Promise.all(runs);
    }
  });

  test('a flood of processes is held, and another sandbox is unharmed', async () => {
    const started = Number(await owner.output('greedy', FLOOD));
    expect(started).toBeGreaterThan(20);
    expect(started).toBeLessThan(48);
    expect(await owner.limitHit('greedy')).toBe('the limit of 48 processes');
    expect(await owner.output('other', 'echo well | cat')).toBe('well');
    expect(await owner.limitHit('other')).toBeUndefined();
  });

  test('stopping a sandbox removes its cgroup, and closing removes the rest', async () => {
    // Two sandboxes, and the launcher that waits for a third.
    expect(owner.cgroups()).toHaveLength(mechanisms === FALLBACK ? 0 : 3);
    await owner.stop('greedy');
    expect(owner.cgroups()).toHaveLength(mechanisms === FALLBACK ? 0 : 2);
    await owner.end();
    expect(owner.cgroups()).toEqual([]);
  });
});
