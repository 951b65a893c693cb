import { WarmboxError } from '../api/errors.js';

/** Files up to this size are held whole; larger ones are only ever streamed. */
export const SMALL_FILE_BYTES = 1024 * 1024;

/** `read` gives small files at once where it can: a stream for each would cost more than reading it. */
export type FileItem = {
  type: 'file';
  size: number;
  executable: boolean;
  read(): Buffer | AsyncIterable<Uint8Array>;
};
export type LinkItem = { type: 'link'; target: string };
export type FolderItem = { type: 'folder'; list(): Iterable<Child> | Promise<Iterable<Child>> };
export type Item = FileItem | LinkItem | FolderItem | { type: 'other' };
export type Child = [name: string, item: Item];

/** A folder, archive or repository as it came, before any rule is applied. */
export type Source = {
  /** What messages call it. */
  label: string;
  /** Its folder's or archive's name. */
  name: string;
  /** The name that an export recorded, which outranks the one in SKILL.md. */
  exportedName?: string;
  root: FolderItem;
  close(): void;
};

/** A file, link or empty folder of a package. */
export type Entry = { path: string; item: FileItem | LinkItem | { type: 'folder' } };

export function invalidPackage(message: string): WarmboxError {
  return new WarmboxError('INVALID_PACKAGE', message);
}

/** A path from a package, fit for a message. */
export function shown(path: string): string {
  return JSON.stringify(path.length > 200 ? `${path.slice(0, 200)}…` : path);
}

export function shownList(paths: string[]): string {
  const more = paths.length > 10 ? ` and ${paths.length - 10} more` : '';
  return `${paths.slice(0, 10).join(', ')}${more}`;
}

export function changedWhileRead(path: string): WarmboxError {
  return invalidPackage(`${shown(path)} changed while it was being read. Stop what writes to it, and try again.`);
}

/** A file's bytes, which are exactly as many as were listed and counted against the limit. */
export async function* streamFile(path: string, file: FileItem, data = file.read()): AsyncGenerator<Uint8Array> {
  let size = 0;
  for await (const chunk of data instanceof Uint8Array ? [data] : data) {
    size += chunk.length;
    if (size > file.size) break;
    yield chunk;
  }
  if (size !== file.size) throw changedWhileRead(path);
}

/** All of a small file, or the start of a large one. */
export async function readStart(path: string, file: FileItem, data = file.read()): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of streamFile(path, file, data)) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > SMALL_FILE_BYTES) break;
  }
  return Buffer.concat(chunks);
}

export function fileOf(data: Buffer, executable = false): FileItem {
  return { type: 'file', size: data.length, executable, read: () => data };
}
