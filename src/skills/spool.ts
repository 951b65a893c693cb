import { randomUUID } from 'node:crypto';
import { closeSync, openSync, readSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type FileItem, SMALL_FILE_BYTES } from './items.js';

export const MEMORY_BYTES = 16 * 1024 * 1024;
const CHUNK_BYTES = 256 * 1024;

/** Bytes that can be read in any order. `read` gives fewer than asked for only at their end. */
export type Bytes = { readonly size: number; read(start: number, length: number): Buffer; close(): void };
export type Spool = Bytes & { append(chunk: Uint8Array): void };

function readAt(fd: number, start: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  let size = 0;
  while (size < length) {
    const count = readSync(fd, buffer, size, length - size, start + size);
    if (count === 0) return buffer.subarray(0, size);
    size += count;
  }
  return buffer;
}

export function fileBytes(fd: number, size: number): Bytes {
  return { size, read: (start, length) => readAt(fd, start, length), close: () => closeSync(fd) };
}

export async function* streamBytes(bytes: Bytes, start = 0, length = bytes.size): AsyncGenerator<Buffer> {
  for (let at = 0; at < length; at += CHUNK_BYTES) yield bytes.read(start + at, Math.min(CHUNK_BYTES, length - at));
}

export function fileAt(bytes: Bytes, start: number, size: number, executable: boolean): FileItem {
  const read = size > SMALL_FILE_BYTES ? () => streamBytes(bytes, start, size) : () => bytes.read(start, size);
  return { type: 'file', size, executable, read };
}

// Unlinked at once, so that not even SIGKILL leaves it behind.
function openNamelessFile(): number {
  const path = join(tmpdir(), `warmbox-${randomUUID()}`);
  const fd = openSync(path, 'wx+', 0o600);
  unlinkSync(path);
  return fd;
}

/** Collects a stream: in memory while it is small, then on disk. */
export function createSpool(): Spool {
  let memory = Buffer.alloc(0);
  let fd: number | undefined;
  let size = 0;
  return {
    get size() {
      return size;
    },
    append(chunk) {
      const end = size + chunk.length;
      if (fd === undefined && end > MEMORY_BYTES) {
        fd = openNamelessFile();
        writeFileSync(fd, memory.subarray(0, size));
        memory = Buffer.alloc(0);
      }
      if (fd !== undefined) writeFileSync(fd, chunk);
      else {
        if (end > memory.length) memory = Buffer.concat([memory], Math.min(end * 2, MEMORY_BYTES));
        memory.set(chunk, size);
      }
      size = end;
    },
    read: (start, length) =>
      fd === undefined ? memory.subarray(start, Math.min(start + length, size)) : readAt(fd, start, length),
    close() {
      if (fd !== undefined) closeSync(fd);
      fd = undefined;
    },
  };
}

/** Hands `resource` to what `use` returns, or closes it if `use` fails. */
export async function closeOnFailure<T>(resource: { close(): void }, use: () => Promise<T>): Promise<T> {
  try {
    return await use();
  } catch (error) {
    resource.close();
    throw error;
  }
}
