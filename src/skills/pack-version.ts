import { createHash } from 'node:crypto';
import { PACK_END, type PackEntry, packHeader } from '../wire/pack.js';
import { changedWhileRead, type Entry, type FileItem, readStart, SMALL_FILE_BYTES, streamFile } from './items.js';
import type { Pace } from './pace.js';
import { toUnixText } from './text.js';

const BATCH_BYTES = 256 * 1024;
const VERSION_ID_LENGTH = 24;

const readByLinux = /\.(?:sh|bash)$|(?:^|\/)SKILL\.md$/;

export type PackSummary = { versionId: string; fileCount: number; bytes: number };

/** Zips and Windows lose exec bits, so `#!` and ELF files get theirs from their first bytes, in every source alike. */
function isProgram(start: Uint8Array): boolean {
  if (start[0] === 0x23) return start[1] === 0x21;
  return start[0] === 0x7f && start[1] === 0x45 && start[2] === 0x4c && start[3] === 0x46;
}

/** A `#!` line that the kernel would not find, or would misread. */
function hasSpoiledShebang(data: Buffer): boolean {
  if (data[0] !== 0x23 && data[0] !== 0xef) return false;
  return /^(?:\xEF\xBB\xBF#!|#![^\n]*\r)/.test(data.toString('latin1', 0, 256));
}

/** A version's pack, and, once that has been read to its end, its id. Each file is read once, for both. */
export function packVersion(
  name: string,
  entries: Entry[],
  pace: Pace,
): { chunks: AsyncGenerator<Uint8Array>; summary(): PackSummary } {
  const hash = createHash('sha256').update(`${name}\0`);
  let fileCount = 0;
  let bytes = 0;
  let batch: Uint8Array[] = [];
  let batchBytes = 0;

  function push(chunk: Uint8Array): void {
    batch.push(chunk);
    batchBytes += chunk.length;
  }

  function flush(): Buffer {
    const joined = Buffer.concat(batch, batchBytes);
    batch = [];
    batchBytes = 0;
    return joined;
  }

  // Stored ids depend on exactly this text.
  function begin(entry: PackEntry): void {
    hash.update(`${entry.path}\0${entry.mode}\0${entry.size}\0${entry.target ?? ''}\0`);
    push(packHeader(entry));
    fileCount++;
    bytes += entry.size;
  }

  function beginFile(path: string, file: FileItem, size: number, start: Uint8Array): void {
    begin({ path, type: 'file', mode: file.executable || isProgram(start) ? 0o755 : 0o644, size });
  }

  function addSmall(path: string, file: FileItem, saved: Buffer): void {
    if (saved.length !== file.size) throw changedWhileRead(path);
    const data = readByLinux.test(path) || hasSpoiledShebang(saved) ? toUnixText(saved) : saved;
    beginFile(path, file, data.length, data);
    hash.update(data);
    push(data);
  }

  async function* addLarge(path: string, file: FileItem): AsyncGenerator<Uint8Array> {
    beginFile(path, file, file.size, await readStart(path, file));
    yield flush();
    for await (const chunk of streamFile(path, file)) {
      hash.update(chunk);
      yield chunk;
      if (pace.isDue()) await pace.pause();
    }
  }

  async function* generate(): AsyncGenerator<Uint8Array> {
    for (const { path, item } of entries) {
      // An empty folder is deployed but not hashed, as git and many zip tools drop it.
      if (item.type === 'folder') push(packHeader({ path, type: 'directory', mode: 0o755, size: 0 }));
      else if (item.type === 'link') begin({ path, type: 'link', mode: 0o777, size: 0, target: item.target });
      else if (item.size > SMALL_FILE_BYTES) yield* addLarge(path, item);
      else {
        const data = item.read();
        addSmall(path, item, data instanceof Uint8Array ? data : await readStart(path, item, data));
      }
      if (batchBytes >= BATCH_BYTES) yield flush();
      if (pace.isDue()) await pace.pause();
    }
    push(PACK_END);
    yield flush();
  }

  return {
    chunks: generate(),
    summary: () => ({ versionId: hash.copy().digest('hex').slice(0, VERSION_ID_LENGTH), fileCount, bytes }),
  };
}
