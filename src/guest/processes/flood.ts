import { statSync } from 'node:fs';
import type { Flood } from '../../wire/protocol.js';
import { attempt } from '../failures.js';
import { killTagged } from './kill-tree.js';
import { liveTags, otherPids, readProc, type Tag, tagOf } from './tags.js';

/** The guest's and the sandbox's init's. */
const OWN_THREADS = 10;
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
  const all = otherPids().map((pid) => ({ pid, threads: threadsOf(pid) }));
  const total = all.reduce((sum, { threads }) => sum + threads, OWN_THREADS);
  if (total < limit * FULL) return undefined;
  const left = new Map<Tag, { pid: number; processes: number }>();
  for (const { pid, threads } of all) {
    const tag = tagOf(pid);
    if (tag === undefined || liveTags.has(tag)) continue;
    left.set(tag, { pid, processes: threads + (left.get(tag)?.processes ?? 0) });
  }
  const flood = [...left].find(([, { processes }]) => processes > total / 2);
  if (!flood) return undefined;
  const [tag, { pid, processes }] = flood;
  const program = readProc(pid, 'comm')?.trim() ?? '';
  await killTagged(tag);
  return { program, processes };
}
