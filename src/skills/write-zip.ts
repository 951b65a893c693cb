import { constants } from 'node:fs';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { Zip, ZipDeflate, ZipPassThrough } from 'fflate';
import { WarmboxError } from '../api/errors.js';
import { type Entry, streamFile } from './items.js';
import { exportComment } from './names.js';

// One date for every file, so that a version always exports as the same bytes.
const FIXED_TIME = new Date(2020, 0, 1);
// Deflate's set-up costs more than it saves on less.
const MIN_COMPRESSED_BYTES = 512;
const MAX_ENTRIES = 0xffff;
const UNIX = 3;

function modeOf({ item }: Entry): number {
  if (item.type === 'folder') return constants.S_IFDIR | 0o755;
  if (item.type === 'link') return constants.S_IFLNK | 0o777;
  return constants.S_IFREG | (item.executable ? 0o755 : 0o644);
}

export async function writeZip(name: string, entries: Entry[]): Promise<Uint8Array> {
  if (entries.length >= MAX_ENTRIES) {
    throw new WarmboxError(
      'LIMIT_EXCEEDED',
      `${name} has more than the 65,534 files that an export can hold. Copy them from its draft.`,
    );
  }
  const chunks: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    chunks.push(chunk);
  });
  for (const [index, entry] of entries.entries()) {
    const { path, item } = entry;
    const isCompressed = item.type === 'file' && item.size >= MIN_COMPRESSED_BYTES;
    const file = isCompressed ? new ZipDeflate(path) : new ZipPassThrough(item.type === 'folder' ? `${path}/` : path);
    zip.add(Object.assign(file, { mtime: FIXED_TIME, os: UNIX, attrs: modeOf(entry) << 16 }));
    if (item.type === 'file') for await (const chunk of streamFile(path, item)) file.push(chunk);
    file.push(Buffer.from(item.type === 'link' ? item.target : ''), true);
    if (index % 100 === 0) await yieldToOthers();
  }
  zip.end();
  // fflate writes no comment for the archive. A zip's last two bytes are that comment's length.
  const comment = Buffer.from(exportComment(name));
  const bytes = Buffer.concat([...chunks, comment]);
  bytes.writeUInt16LE(comment.length, bytes.length - comment.length - 2);
  return bytes;
}
