import { chmodSync, mkdirSync, rmdirSync, type Stats, statSync, unlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { attempt, failure } from '../failures.js';
import { onDisk } from './names.js';
import { entriesOf, namesIn, shareTime, statOf } from './walk.js';

/** The sandbox's root has no capabilities, so a folder's mode binds it too. */
export function unlockFolder(path: string, stats: Stats): void {
  if ((stats.mode & 0o700) !== 0o700) attempt(() => chmodSync(onDisk(path), stats.mode | 0o700));
}

/** Pauses after each entry that it has removed. */
function* removal(path: string, stats: Stats | undefined): Generator<void> {
  if (stats?.isDirectory()) {
    unlockFolder(path, stats);
    for (const entry of entriesOf(path, namesIn(path))) yield* removal(entry.path, entry.stats);
    rmdirSync(onDisk(path));
  } else if (stats) {
    unlinkSync(onDisk(path));
  }
  yield;
}

/** Removes whatever is at `path`, if anything, following no link. */
export async function removeTree(path: string): Promise<void> {
  for (const _ of removal(path, statOf(path))) await shareTime();
}

export function removeTreeNow(path: string): void {
  Array.from(removal(path, statOf(path)));
}

/** Makes `path` a writable folder, removing any file that is in its place or its parents'. */
export function forceFolder(path: string): void {
  const stats = attempt(() => statSync(onDisk(path), { throwIfNoEntry: false }));
  if (stats?.isDirectory()) {
    unlockFolder(path, stats);
    return;
  }
  forceFolder(dirname(path));
  if (statOf(path)) unlinkSync(onDisk(path));
  mkdirSync(onDisk(path), { recursive: true });
}

export async function removeFile({ path }: { path: string }): Promise<null> {
  // With a final slash, a link to a folder would be followed.
  const own = path.replace(/(?<=.)\/+$/, '');
  if (!statOf(own)) throw failure('ENOENT', path);
  if (own === '/') throw failure('EBUSY', path);
  await removeTree(own);
  return null;
}
