import { statSync } from 'node:fs';
import type { Flood } from '../../wire/protocol.js';
import { attempt } from '../failures.js';
import { killTagged } from './kill-tree.js';
import { liveTags, otherPids, readProc, type Tag, tagOf } from './tags.js';

/** The guest's threads, its spawners and the sandbox's init. */
const OWN_THREADS = 12;
const FULL = 0.9;

let limit = Number.POSITIVE_INFINITY;

export function setProcessLimit(processes = Number.POSITIVE_INFINITY): void {
  limit = processes;
}

const threadsOf = (pid: number): number => Math.max(1, (attempt(() => statSync(`/proc/${pid}/task`).nlink) ?? 0) - 2);

/**
 * If the sandbox is at its process limit because of what one finished command left running, ends that. Otherwise no
 * later command could fork, not even to clean up.
 */
export async function endFlood(): Promise<Flood | undefined> {
  const pids = otherPids();
  if (pids.length < limit / 4) return undefined;
  const left = new Map<Tag, { pid: number; processes: number }>();
  let total = OWN_THREADS;
  for (const pid of pids) {
    const [tag, threads] = [tagOf(pid), threadsOf(pid)];
    total += threads;
    if (tag !== undefined && !liveTags.has(tag))
      left.set(tag, { pid, processes: threads + (left.get(tag)?.processes ?? 0) });
  }
  const flood = [...left].find(([, { processes }]) => processes > total / 2);
  if (!flood || total < limit * FULL) return undefined;
  const [tag, { pid, processes }] = flood;
  const program = readProc(pid, 'comm')?.trim() ?? '';
  await killTagged(tag);
  return { program, processes };
}
