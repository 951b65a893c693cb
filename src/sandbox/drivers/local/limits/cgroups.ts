import { constants, existsSync, mkdirSync, rmdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../../../../api/errors.js';
import type { Limits } from '../../../../api/inputs.js';
import { allows, isInside, readIfThere } from '../host.js';
import { namesIn, stampedName, stampIsAlive } from '../processes.js';
import { delegate, enable, OWNER_LEAF } from './delegation.js';

export const CONTROLLERS = ['memory', 'pids', 'cpu'] as const;
export type Controller = (typeof CONTROLLERS)[number];

/** For each controller that this process may use: its own cgroup, beneath which it makes the sandboxes'. */
export type Parents = Partial<Record<Controller, { folder: string; version: 1 | 2 }>>;

const CGROUP_MOUNT = /^\S+ \S+ \S+ (\S+) (\S+) .* - (cgroup2?) \S+ (\S+)/gm;

export function findParents(membership: string, mountinfo: string): Parents {
  const mounts = [...mountinfo.matchAll(CGROUP_MOUNT)].map(([, root = '', point = '', type, options = '']) => ({
    root,
    point,
    type,
    options: options.split(','),
  }));
  const parents: Parents = {};
  for (const [, names = '', path = ''] of membership.matchAll(/^\d+:([^:]*):(.*)$/gm)) {
    const wanted = CONTROLLERS.filter((name) => (names ? names.split(',').includes(name) : !parents[name]));
    const [first] = wanted;
    const mount = mounts.find(({ type, options, root }) => {
      const isKind = names ? first && options.includes(first) : type === 'cgroup2';
      return isKind && (root === '/' || isInside(path, root));
    });
    if (!first || !mount) continue;
    const own = join(mount.point, path.slice(mount.root.length));
    const folder = basename(own) === OWNER_LEAF ? dirname(own) : own;
    if (!allows(folder, constants.W_OK)) continue;
    const usable = names ? wanted : delegate(folder, wanted, path === '/');
    for (const name of usable) parents[name] = { folder, version: names ? 1 : 2 };
  }
  return parents;
}

export type Cgroup = ReturnType<typeof createCgroup>;

/** One sandbox's cgroups, as yet without limits. */
export function createCgroup(parents: Parents) {
  const name = `warmbox-${stampedName()}`;
  const versions = new Map(Object.values(parents).map(({ folder, version }) => [join(folder, name), version]));
  for (const folder of versions.keys()) mkdirSync(folder);
  const pathOf = (controller: Controller, v1: string, v2: string) => {
    const parent = parents[controller];
    return parent && join(parent.folder, name, parent.version === 1 ? v1 : v2);
  };
  const set = (path: string | undefined, value: number) => path && writeFileSync(path, String(value));
  const count = (path: string | undefined, key: string) =>
    Number(new RegExp(`^${key} (\\d+)`, 'm').exec(path ? readIfThere(path) : '')?.[1] ?? 0);

  function setShare(cpus: number): void {
    const [unit, least, most] = parents.cpu?.version === 1 ? [1024, 2, 262_144] : [100, 1, 10_000];
    const path = pathOf('cpu', 'cpu.shares', 'cpu.weight');
    // systemd turns this controller off from the root down whenever none of its own units needs it.
    if (!path || !(existsSync(path) || enable(dirname(dirname(path)), ['cpu']))) return;
    set(path, Math.min(most, Math.max(least, Math.round(cpus * unit))));
  }

  return {
    // A lone thread that moves itself through `tasks` skips a kernel lock that takes many milliseconds to get.
    joinFiles: [...versions].map(([folder, version]) => join(folder, version === 1 ? 'tasks' : 'cgroup.procs')),
    setShare,
    apply(limits: Limits): void {
      const bytes = limits.memoryMb * 2 ** 20;
      set(pathOf('memory', 'memory.limit_in_bytes', 'memory.max'), bytes);
      const swap = pathOf('memory', 'memory.memsw.limit_in_bytes', 'memory.swap.max');
      if (swap && existsSync(swap)) set(swap, parents.memory?.version === 1 ? bytes : 0);
      set(pathOf('pids', 'pids.max', 'pids.max'), limits.processes);
      if (limits.cpus !== 1) setShare(limits.cpus);
    },
    memoryKills: () => count(pathOf('memory', 'memory.oom_control', 'memory.events'), 'oom_kill'),
    /** Kills count wherever memory ran out. This counts only the sandbox's own limit, though version 1 cannot tell. */
    memoryFull: () =>
      count(
        pathOf('memory', 'memory.oom_control', 'memory.events'),
        parents.memory?.version === 1 ? 'oom_kill' : 'oom',
      ),
    refusedForks: () => count(pathOf('pids', 'pids.events', 'pids.events'), 'max'),
    async remove(): Promise<void> {
      for (const folder of versions.keys()) await removeCgroup(folder);
    },
  };
}

export async function sweepCgroups(parents: Parents): Promise<void> {
  for (const folder of new Set(Object.values(parents).map((parent) => parent.folder))) {
    const orphans = namesIn(folder).filter((name) => /^warmbox-\d+_/.test(name) && !stampIsAlive(name));
    await Promise.all(orphans.map((name) => removeCgroup(join(folder, name))));
  }
}

/** Gives up on one that stays busy, which a later sweep clears. */
async function removeCgroup(folder: string): Promise<void> {
  for (let delay = 1; delay < 1000; delay *= 2) {
    try {
      return rmdirSync(folder);
    } catch (error) {
      if (codeOf(error) !== 'EBUSY') return;
    }
    await sleep(delay);
  }
}
