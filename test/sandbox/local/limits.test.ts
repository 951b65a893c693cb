import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { readIfThere } from '../../../src/sandbox/drivers/local/host.js';
import { currentUser, users } from '../../support/ordinary-user.js';
import { startOwner } from './owner.js';

const setups = users.map(([name, makeUser]) => [name, makeUser, undefined]);
if (process.getuid() === 0) setups.push(['root with no cgroup', currentUser, 'mount -t tmpfs none /sys/fs/cgroup']);

describe.each(setups)('limits for %s', (_, makeUser, prepare) => {
  const user = makeUser();
  let owner;

  beforeAll(() => {
    owner = startOwner(user, { prepare });
  });

  test.concurrent('a command past the memory limit is killed, the limit is named, and the next one works', async () => {
    await owner.start('memory', { limits: { memoryMb: 100 } });
    const hog = `python3 -c 'import time; held = b"x" * (300 << 20); time.sleep(50)'`;
    expect((await owner.run('memory', hog)).exitCode).toBe(137);
    expect(await owner.limitHit('memory')).toBe('the memory limit of 100 MB');
    expect(await owner.limitHit('memory')).toBeUndefined();
    expect(await owner.output('memory', 'echo next')).toBe('next');
  });

  test.concurrent('processes stop at the limit, which each sandbox has for itself', async () => {
    await Promise.all(['flood', 'other'].map((id) => owner.start(id, { limits: { processes: 48 } })));
    const flood = `perl -e 'while ($n < 200) { $pid = fork // last; $pid or close(STDOUT), close(STDERR), sleep(60), exit; $n++ } print $n'`;
    for (const id of ['flood', 'other']) {
      const started = Number(await owner.output(id, flood));
      expect(started).toBeGreaterThan(20);
      expect(started).toBeLessThan(48);
      expect(await owner.limitHit(id)).toBe('the limit of 48 processes');
    }
    await Promise.all(['flood', 'other'].map((id) => owner.remove(id)));
  });

  test.concurrent('writing past the disk limit is stopped, in closed folders too, and deleting cures it', async () => {
    await owner.start('disk', { limits: { diskMb: 16 } });
    const fill = 'mkdir d; chmod 300 d; for i in $(seq 500); do head -c 2M /dev/zero >d/$i; sleep 0.1; done';
    expect((await owner.run('disk', fill)).exitCode).toBe(137);
    expect(await owner.limitHit('disk')).toBe('the disk limit of 16 MB');
    await owner.start('disk', { create: false, limits: { diskMb: 16 } });
    expect(await owner.output('disk', 'chmod 700 d; rm -r d; echo cured')).toBe('cured');
  });

  test.concurrent('one file cannot pass the disk limit, and the limit is named', async () => {
    await owner.start('file', { limits: { diskMb: 16 } });
    expect((await owner.run('file', 'head -c 100M /dev/zero >one')).exitCode).not.toBe(0);
    expect(await owner.limitHit('file')).toBe('the disk limit of 16 MB');
  });

  test('the CPU share is applied by the mechanism that the doctor names', async () => {
    const { detail } = (await owner.diagnose()).find(({ name }) => name === 'limits');
    const before = owner.processes();
    await owner.start('share', { background: true, limits: { cpus: 0.5 } });
    const pid = owner.processes().find((pid) => !before.includes(pid));
    if (!detail.includes('CPU share by cgroup')) {
      expect(Number(await owner.output('share', 'nice'))).toBeGreaterThanOrEqual(3);
      return;
    }
    const isV1 = detail.includes('CPU share by cgroup v1');
    const [, path] = (isV1 ? /:cpu(?:,\w+)?:(.*)/ : /^0::(.*)/m).exec(readFileSync(`/proc/${pid}/cgroup`, 'utf8'));
    const weight = () =>
      Number(readIfThere(join('/sys/fs/cgroup', isV1 ? `cpu/${path}/cpu.shares` : `${path}/cpu.weight`)));
    expect(weight()).toBe(isV1 ? 64 : 6);
    await owner.promote('share');
    expect(weight()).toBe(isV1 ? 512 : 50);
  });
});

test('on a full disk, writes and new sandboxes fail clearly, other files stay whole, and removal makes room', async () => {
  const user = currentUser();
  const owner = startOwner(user, { dataDir: user.home, prepare: `mount -t tmpfs -o size=8m none ${user.home}` });
  await Promise.all(['greedy', 'other'].map((id) => owner.start(id)));
  await owner.output('other', 'echo whole >file');
  expect((await owner.run('greedy', 'cat /dev/zero >big')).output).toContain('No space left on device');
  await expect(owner.start('new')).rejects.toMatchObject({ code: 'DISK_FULL' });
  expect(await owner.output('other', 'cat file')).toBe('whole');
  await owner.remove('greedy');
  await owner.start('new');
  expect(await owner.output('new', 'echo room')).toBe('room');
});
