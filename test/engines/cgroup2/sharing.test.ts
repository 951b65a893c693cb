import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test } from 'vitest';
import { descendantsOf, statusOf } from '../../../src/sandbox/drivers/local/processes.js';
import { addUser, cgroupOf, HOG, inCgroup, inCompany, inLogin, inScope, inService, sh, startIn } from './machine.js';

test.each([
  ['the root cgroup', [inCgroup('')], ''],
  ['a delegated scope', [inScope('--unit shared -p Delegate=yes')], 'system.slice/shared.scope'],
])('of two owners in %s, one sweeps what the other leaves when it is killed', async (_, ways, path) => {
  const killed = await startIn(ways);
  const other = await startIn([inCgroup(path)]);
  await Promise.all([killed.start('orphan'), other.start('kept')]);
  await other.sweep();
  expect(killed.cgroups()).toHaveLength(1);
  const pids = descendantsOf(killed.pid);
  process.kill(killed.pid, 'SIGKILL');
  await expect.poll(() => pids.filter((pid) => statusOf(pid))).toEqual([]);
  await other.sweep();
  expect(killed.cgroups()).toEqual([]);
  expect(other.cgroups()).toHaveLength(1);
  expect(await other.output('kept', 'echo well')).toBe('well');
  await other.end();
});

test('in a cgroup made by hand, an owner that is alone steps aside, and one that it starts later joins it', async () => {
  const first = await startIn([inCgroup('alone')]);
  await first.start('one');
  expect(cgroupOf(first.pid)).toBe('/sys/fs/cgroup/alone/warmbox-owner');
  const second = await startIn([inCgroup('alone/warmbox-owner')]);
  await second.start('two');
  const [cgroup] = second.cgroups();
  expect(cgroup).toBe(`/sys/fs/cgroup/alone/${basename(cgroup)}`);
  expect(readFileSync(`${cgroup}/memory.swap.max`, 'utf8')).toBe('0\n');
  await Promise.all([first.end(), second.end()]);
  sh('rmdir /sys/fs/cgroup/alone/warmbox-owner /sys/fs/cgroup/alone');
});

test.each([
  ['a cgroup made by hand that others are in', [inCgroup('crowded'), inCompany]],
  ["a terminal's scope, which is writable but not delegated,", [inLogin('ann'), inScope('--user')]],
])('%s is left as it is', async (_, ways) => {
  addUser('ann');
  const owner = await startIn(ways);
  const before = cgroupOf(owner.pid);
  await owner.start('one');
  expect(cgroupOf(owner.pid)).toBe(before);
  expect(sh(`find ${before} -mindepth 1 -type d; cat ${before}/cgroup.subtree_control`)).toBe('');
  await owner.end();
});

test("a kill for the whole service's memory is not put down to the sandbox's limit", async () => {
  const owner = await startIn([inService('-p Delegate=yes -p MemoryMax=200M')]);
  await owner.start('one');
  expect((await owner.run('one', HOG)).exitCode).toBe(137);
  expect(await owner.limitHit('one')).toBe('the limit of the memory that all sandboxes share');
  await owner.end();
});
