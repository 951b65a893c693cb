import { queryOptions } from '@tanstack/react-query';
import type { Files } from '../../client/index.js';
import { readFile } from './read-file.js';

/** A sandbox's files, and the key that tells them from another's. */
export type FileSource = { key: string[]; files: Files };

// Reading wakes a sandbox, and sets one up where there is none. Coming back to the tab must not do that.
export const onDemand = { refetchOnWindowFocus: false, refetchOnReconnect: false };

const byName = new Intl.Collator('en', { numeric: true }).compare;

export function folderQuery({ key, files }: FileSource, path: string) {
  return queryOptions({
    ...onDemand,
    queryKey: ['files', key, 'folder', path],
    queryFn: async () =>
      (await files.list(path || undefined)).toSorted(
        (a, b) => Number(b.type === 'directory') - Number(a.type === 'directory') || byName(a.name, b.name),
      ),
  });
}

export function contentQuery({ key, files }: FileSource, path: string) {
  return queryOptions({
    ...onDemand,
    queryKey: ['files', key, 'content', path],
    queryFn: ({ signal }) => readFile(files, path, signal),
  });
}

export function joinPath(folder: string, name: string): string {
  return folder ? `${folder}/${name}` : name;
}
