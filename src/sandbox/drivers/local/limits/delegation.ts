import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readIfThere } from '../host.js';
import { isDelegated, unitOf } from './systemd.js';

/** In version 2 a cgroup with limited children holds no process, so its processes move into this child. */
export const OWNER_LEAF = 'warmbox-owner';

/** A process may fork between being listed and being moved. */
const ATTEMPTS = 5;

const wordsOf = (folder: string, file: string) => readIfThere(join(folder, file)).split(/\s+/).filter(Boolean);

/** Returns those of the wanted controllers that children of a version 2 cgroup now have. `isTop`: none is seen above. */
export function delegate<Name extends string>(folder: string, wanted: Name[], isTop: boolean): Name[] {
  const listedIn = (file: string) => wanted.filter((name) => wordsOf(folder, file).includes(name));
  const offered = listedIn('cgroup.controllers');
  if (listedIn('cgroup.subtree_control').length === offered.length) return offered;
  // Only the machine's root lacks this file, and only it may keep its processes.
  if (!existsSync(join(folder, 'cgroup.type'))) enable(folder, offered);
  else if (isOurs(folder, isTop)) {
    for (let attempt = 0; attempt < ATTEMPTS; attempt++) if (vacate(folder) && enable(folder, offered)) break;
  }
  return listedIn('cgroup.subtree_control');
}

export function enable(folder: string, controllers: string[]): boolean {
  return succeeds(() =>
    writeFileSync(join(folder, 'cgroup.subtree_control'), controllers.map((name) => `+${name}`).join(' ')),
  );
}

/** A delegated unit's cgroup or a container's is there to be divided, whatever else runs in it: npm, a shell, an init. */
function isOurs(folder: string, isTop: boolean): boolean {
  const unit = unitOf(folder);
  if (unit) return isDelegated(unit);
  return isTop || wordsOf(folder, 'cgroup.procs').every((pid) => Number(pid) === process.pid);
}

/** The kernel would enable `cpu` and `pids` beside a process that is left, and then let none into any child. */
function vacate(folder: string): boolean {
  const leaf = join(folder, OWNER_LEAF);
  succeeds(() => mkdirSync(leaf));
  for (const pid of wordsOf(folder, 'cgroup.procs')) succeeds(() => writeFileSync(join(leaf, 'cgroup.procs'), pid));
  return wordsOf(folder, 'cgroup.procs').length === 0;
}

function succeeds(action: () => void): boolean {
  try {
    action();
    return true;
  } catch {
    return false;
  }
}
