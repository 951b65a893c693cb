import { mkdirSync, symlinkSync, unlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { HOME } from '../../wire/protocol.js';
import { attempt } from '../failures.js';
import { onDisk } from './names.js';
import { removeTree } from './remove.js';
import { namesIn, statOf, targetOf } from './walk.js';

const STAGED_PREFIX = '.warmbox-staged-';
/** Holds a link to each thing that is half-made, for the next guest to remove if this one is killed. */
const JOURNAL = `${HOME}/.cache/warmbox/unfinished`;

let named = 0;

/** Not by `Math.random`, which a driver may seed alike at every start. */
export const uniqueName = (): string => `${Date.now().toString(36)}-${named++}`;

export const isStaged = (name: string): boolean => name.startsWith(STAGED_PREFIX);

/** Runs `work`, after which nothing is left at `path`, even if the guest is killed meanwhile. */
export async function thenRemove<T>(path: string, work: () => T | Promise<T>): Promise<T> {
  const record = `${JOURNAL}/${uniqueName()}`;
  attempt(() => {
    mkdirSync(JOURNAL, { recursive: true });
    symlinkSync(onDisk(path), record);
  });
  try {
    return await work();
  } finally {
    if (attempt(() => statOf(path))) await removeTree(path);
    attempt(() => unlinkSync(record));
  }
}

/** Gives `work` a free path beside `path`, to fill and then rename. */
export function staged<T>(path: string, work: (stage: string) => T | Promise<T>): Promise<T> {
  const stage = `${dirname(path)}/${STAGED_PREFIX}${uniqueName()}`;
  return thenRemove(stage, () => work(stage));
}

export async function sweepLeftovers(): Promise<void> {
  for (const name of attempt(() => statOf(JOURNAL) && namesIn(JOURNAL)) ?? []) {
    const record = `${JOURNAL}/${name}`;
    await attempt(() => removeTree(targetOf(record)))?.catch(() => {});
    attempt(() => unlinkSync(record));
  }
}
