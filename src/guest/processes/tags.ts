import { readdirSync, readFileSync } from 'node:fs';
import { attempt } from '../failures.js';

/**
 * A value that a shell hands down to all that it starts, through `setsid`, double forks and `env -i` alike: its hard
 * limit on resident memory in KiB, which neither Linux nor gVisor enforces. (gVisor cannot set the one on file locks.)
 */
export type Tag = number;

const FIRST_TAG = 2 ** 40;
let nextTag = FIRST_TAG;

/** The tags of shells that have not exited. */
export const liveTags = new Set<Tag>();

export function newTag(): Tag {
  liveTags.add(nextTag);
  return nextTag++;
}

export const tagCommand = (tag: Tag): string => `ulimit -m ${tag}`;

export const readProc = (pid: number, file: string): string | undefined =>
  attempt(() => readFileSync(`/proc/${pid}/${file}`, 'utf8'));

export function otherPids(): number[] {
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 1 && pid !== process.pid && pid !== process.ppid);
}

export function tagOf(pid: number): Tag | undefined {
  const tag = Number(/^Max resident set +\S+ +(\d+)/m.exec(readProc(pid, 'limits') ?? '')?.[1]) / 1024;
  return tag >= FIRST_TAG && tag < nextTag ? tag : undefined;
}
