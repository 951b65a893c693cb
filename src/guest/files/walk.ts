import { lstatSync, readdirSync, readlinkSync, type Stats } from 'node:fs';
import { attempt } from '../failures.js';
import { nameFromBytes, onDisk } from './names.js';

const SLICE_MS = 5;

export const statOf = (path: string): Stats | undefined => lstatSync(onDisk(path), { throwIfNoEntry: false });

export const targetOf = (link: string): string => nameFromBytes(readlinkSync(onDisk(link), 'buffer'));

export function namesIn(folder: string): string[] {
  return readdirSync(onDisk(folder), 'buffer').map(nameFromBytes).sort();
}

/** Those of a folder's entries that are still there when their turn comes. */
export function* entriesOf(folder: string, names: string[]): Generator<{ name: string; path: string; stats: Stats }> {
  for (const name of names) {
    const path = `${folder === '/' ? '' : folder}/${name}`;
    const stats = attempt(() => statOf(path));
    if (stats) yield { name, path, stats };
  }
}

let sliceEnd = 0;

/**
 * Await it in long loops, to let other calls run. File calls are synchronous because that is faster, and because Node
 * aborts if it cannot start its thread pool, as when a workload has used up the sandbox's processes.
 */
export function shareTime(): Promise<void> | undefined {
  if (Date.now() < sliceEnd) return undefined;
  return new Promise((resolve) =>
    setImmediate(() => {
      sliceEnd = Date.now() + SLICE_MS;
      resolve();
    }),
  );
}
