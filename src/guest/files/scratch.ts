import { mkdirSync } from 'node:fs';
import { attempt } from '../failures.js';
import { forceFolder, removeTree } from './remove.js';
import { uniqueName } from './staging.js';

function makeScratch(parent: string): string {
  const path = `${parent}/.warmbox-${uniqueName()}`;
  forceFolder(parent);
  mkdirSync(path);
  return path;
}

/** Lends `work` an empty folder: in memory unless a workload has broken that, so that no snapshot can keep it. */
export async function withScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = attempt(() => makeScratch('/dev/shm')) ?? makeScratch('/tmp');
  try {
    return await work(folder);
  } finally {
    await removeTree(folder).catch(() => {});
  }
}
