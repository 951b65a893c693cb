import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { limitsSchema } from '../../../src/api/inputs.js';
import { createCgroup, findParents } from '../../../src/sandbox/drivers/local/limits/cgroups.js';
import { writeTree } from '../../support/folders.js';

// A machine has one cgroup layout, which limits.test.ts uses for real. These folders stand for the others.

function unified(processes) {
  const top = writeTree({
    'app/cgroup.type': 'domain\n',
    'app/cgroup.controllers': 'cpu io memory pids\n',
    'app/cgroup.subtree_control': '',
    'app/cgroup.procs': processes.join('\n'),
  });
  return {
    own: join(top, 'app'),
    mountinfo: `30 24 0:26 / ${top} rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n`,
  };
}

test('in a delegated version 2 cgroup, the owner steps aside and limits its sandboxes beneath', () => {
  const { own, mountinfo } = unified([process.pid]);
  const cgroup = createCgroup(findParents('0::/app\n', mountinfo));
  cgroup.apply(limitsSchema.parse({ cpus: 2 }));
  expect(readFileSync(join(own, 'warmbox-owner/cgroup.procs'), 'utf8')).toBe(String(process.pid));
  expect(readFileSync(join(own, 'cgroup.subtree_control'), 'utf8')).toBe('+memory +pids +cpu');
  expect(cgroup.joinFiles).toEqual([expect.stringMatching(/\/app\/warmbox-\d[^/]+\/cgroup\.procs$/)]);
  const folder = dirname(cgroup.joinFiles[0]);
  const values = ['memory.max', 'pids.max', 'cpu.weight'].map((name) => readFileSync(join(folder, name), 'utf8'));
  expect(values).toEqual(['2147483648', '512', '200']);
  writeTree({ 'memory.events': 'max 9\noom 3\noom_kill 2\n', 'pids.events': 'max 7\n' }, folder);
  expect([cgroup.memoryKills(), cgroup.refusedForks()]).toEqual([2, 7]);
});

test('a version 2 cgroup that is shared with other processes is left alone', () => {
  const { own, mountinfo } = unified([1, process.pid]);
  expect(findParents('0::/app\n', mountinfo)).toEqual({});
  expect(readFileSync(join(own, 'cgroup.subtree_control'), 'utf8')).toBe('');
});

test("version 1 cgroups are found through a container's partial mounts", () => {
  const top = writeTree({ 'cpu/tasks': '', 'memory/inner/tasks': '' });
  const mountinfo = [
    `1 0 0:1 /box ${top}/cpu rw - cgroup cgroup rw,cpu,cpuacct`,
    `2 0 0:2 /box ${top}/memory rw master:9 - cgroup cgroup rw,memory`,
  ].join('\n');
  expect(findParents('5:pids:/box\n4:memory:/box/inner\n3:cpu,cpuacct:/box\n2:cpuset:/\n0::/\n', mountinfo)).toEqual({
    cpu: { folder: `${top}/cpu`, version: 1 },
    memory: { folder: `${top}/memory/inner`, version: 1 },
  });
});
