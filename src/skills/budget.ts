import { WarmboxError } from '../api/errors.js';
import type { PackageLimits } from '../api/options.js';
import { type Entry, type Item, invalidPackage, shown } from './items.js';

export const MAX_PATH_BYTES = 1024;
// Paths are held in memory, so their total is bounded too. Ordinary ones average a fifth of this.
const AVERAGE_PATH_LENGTH = 256;

/** The most that an archive within the limits can measure, headers and padding included. */
export function maxArchiveBytes(limits: PackageLimits): number {
  return limits.bytes + limits.files * 2048 + 1024 * 1024;
}

function pastLimit(label: string, limit: string): WarmboxError {
  const cure = 'Leave files out with .warmboxignore, fetch them in entrypoint.sh, or raise the package limits.';
  return new WarmboxError('LIMIT_EXCEEDED', `${label} is over the limit of ${limit}. ${cure}`);
}

export function tooLarge(label: string, { bytes }: PackageLimits): WarmboxError {
  return pastLimit(label, `${bytes % 2 ** 20 === 0 ? `${bytes / 2 ** 20} MiB` : `${bytes} bytes`}, unpacked`);
}

export function tooManyFiles(label: string, limits: PackageLimits): WarmboxError {
  return pastLimit(label, `${limits.files} files`);
}

export type Budget = (path: string, item: Item | Entry['item']) => void;

/** Counts each item as it is listed, so that a package past a limit is refused before any of it is read. */
export function createBudget(label: string, limits: PackageLimits): Budget {
  let files = 0;
  let folders = 0;
  let bytes = 0;
  let pathLength = 0;
  const isTooLong = (path: string): boolean =>
    path.length * 3 > MAX_PATH_BYTES && Buffer.byteLength(path) > MAX_PATH_BYTES;
  return (path, item) => {
    const target = item.type === 'link' ? item.target : '';
    if (isTooLong(path) || isTooLong(target)) {
      throw invalidPackage(`${label} has a path or link of over ${MAX_PATH_BYTES} bytes, ${shown(path)}. Shorten it.`);
    }
    if (item.type === 'folder') folders++;
    else files++;
    if (item.type === 'file') bytes += item.size;
    pathLength += path.length + target.length;
    if (files > limits.files) throw tooManyFiles(label, limits);
    if (bytes > limits.bytes) throw tooLarge(label, limits);
    if (folders > Math.max(limits.files, MAX_PATH_BYTES)) throw pastLimit(label, `${limits.files} folders`);
    if (pathLength > (limits.files + MAX_PATH_BYTES) * AVERAGE_PATH_LENGTH) {
      throw pastLimit(label, `${limits.files} files with paths of ${AVERAGE_PATH_LENGTH} characters`);
    }
  };
}
