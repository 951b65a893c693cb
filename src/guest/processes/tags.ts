import { readdirSync, readFileSync } from 'node:fs';
import { attempt } from '../failures.js';

/**
 * A value that a shell hands down to all that it starts, through `setsid`, double forks and `env -i` alike: its hard
 * limit on resident memory in KiB, which neither Linux nor gVisor enforces. (gVisor cannot set the one on file locks.)
 */
export type Tag = number;

let nextTag = 2 ** 40;

export const newTag = (): Tag => nextTag++;

export const tagCommand = (tag: Tag): string => `ulimit -m ${tag}`;

export const readProc = (pid: number, file: string): string | undefined =>
  attempt(() => readFileSync(`/proc/${pid}/${file}`, 'utf8'));

export function otherPids(): number[] {
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 1 && pid !== process.pid && pid !== process.ppid);
}

export function hasTag(pid: number, tag: Tag): boolean {
  return Number(/^Max resident set +\S+ +(\d+)/m.exec(readProc(pid, 'limits') ?? '')?.[1]) === tag * 1024;
}
