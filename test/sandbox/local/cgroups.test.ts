import { expect, test, vi } from 'vitest';
import { findParents } from '../../../src/sandbox/drivers/local/limits/cgroups.js';
import { tempFolder, writeTree } from '../../support/folders.js';

// limits.test.ts uses this machine's cgroups, and test/engines/cgroup2 those of a virtual one. Here, folders stand in.

test('two copies of warmbox in one process, as in worker threads, never pick the same cgroup', async () => {
  const parents = { pids: { folder: tempFolder(), version: 2 } };
  const firstOfNewCopy = async () => {
    vi.resetModules();
    const { createCgroup } = await import('../../../src/sandbox/drivers/local/limits/cgroups.js');
    return createCgroup(parents).joinFiles;
  };
  expect(await firstOfNewCopy()).not.toEqual(await firstOfNewCopy());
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
