import { readdirSync } from 'node:fs';
import { readIfThere } from './host.js';

export type ProcessStatus = { name: string; session: number; startedAt: string };

/** Undefined once the process has released everything: a zombie holds no mount. */
export function statusOf(pid: number): ProcessStatus | undefined {
  const stat = readIfThere(`/proc/${pid}/stat`);
  const nameEnd = stat.lastIndexOf(')');
  const fields = stat.slice(nameEnd + 2).split(' ');
  if (nameEnd < 0 || fields[0] === 'Z' || fields[0] === 'X') return undefined;
  return { name: stat.slice(stat.indexOf('(') + 1, nameEnd), session: Number(fields[3]), startedAt: fields[19] ?? '' };
}

let boot: string | undefined;
let self: string | undefined;

/** Names a process for good: a pid alone is used again. */
export function stampOf(pid: number): string {
  boot ??= readIfThere('/proc/sys/kernel/random/boot_id').slice(0, 8);
  return `${pid}_${statusOf(pid)?.startedAt ?? 'gone'}_${boot}`;
}

/** A new name that holds this process's stamp. A counter would not do: each worker thread has its own. */
export function stampedName(): string {
  self ??= stampOf(process.pid);
  return `${self}-${Math.random().toString(36).slice(2)}`;
}

/** Whether the process whose stamp is part of `text` still runs. */
export function stampIsAlive(text: string): boolean {
  const [stamp, pid] = /(\d+)_\d+_[0-9a-f]{8}/.exec(text) ?? [];
  return stamp !== undefined && stampOf(Number(pid)) === stamp;
}

/** The names in a folder that may be gone. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

export function processesNamed(name: string): number[] {
  return namesIn('/proc')
    .map(Number)
    .filter((pid) => pid && readIfThere(`/proc/${pid}/comm`) === `${name}\n`);
}

/** Oldest first. */
export function childrenOf(pid: number): number[] {
  return namesIn(`/proc/${pid}/task`).flatMap((task) =>
    readIfThere(`/proc/${pid}/task/${task}/children`).split(' ').filter(Boolean).map(Number),
  );
}

export function descendantsOf(pid: number): number[] {
  const found = childrenOf(pid);
  for (const parent of found) found.push(...childrenOf(parent));
  return found;
}

/** A negative pid is a process group. */
export function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has ended by itself.
  }
}
