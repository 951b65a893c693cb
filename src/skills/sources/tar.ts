import { posix } from 'node:path';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { Parser } from 'tar/parse';
import type { ReadEntry } from 'tar/read-entry';
import { codeOf, messageOf } from '../../api/errors.js';
import { maxArchiveBytes, tooLarge } from '../budget.js';
import { type FileItem, invalidPackage, type Source, shown } from '../items.js';
import { type Bytes, closeOnFailure, createSpool, fileAt, MEMORY_BYTES, streamBytes } from '../spool.js';
import { createArchiveTree } from './archive-tree.js';
import { formatOf, notAnArchive } from './format.js';
import type { ReadContext } from './open-source.js';

const fileTypes = new Set(['File', 'OldFile', 'ContiguousFile']);

async function scan(
  bytes: Bytes,
  label: string,
  { limits, pace }: ReadContext,
  onReadEntry: (entry: ReadEntry) => void,
): Promise<void> {
  const damaged = (cause: string): Error =>
    invalidPackage(`${label} is a damaged or cut-off tar (${cause}). Download or pack it again.`);
  const parser = new Parser({ strict: true, brotli: false, zstd: false, onReadEntry });
  let ended = false;
  parser.on('eof', () => {
    ended = true;
  });
  parser.on('error', (error: unknown) => {
    throw damaged(messageOf(error));
  });
  parser.on('ignoredEntry', (entry: ReadEntry) => {
    if (entry.type === 'TapeVolumeHeader') return;
    throw invalidPackage(`${label} holds ${shown(entry.path)} as a ${entry.type}. Pack it again with plain "tar czf".`);
  });
  // Inflated here, as the parser would inflate a whole chunk at once, however large it became.
  const isGzip = formatOf(bytes.read(0, 512)) === 'gzip';
  const raw = streamBytes(bytes);
  let size = 0;
  try {
    for await (const chunk of isGzip ? pipeline(raw, createGunzip({ chunkSize: 256 * 1024 }), () => {}) : raw) {
      if (size === 0 && formatOf(chunk) !== 'tar') throw notAnArchive(label);
      size += chunk.length;
      if (size > maxArchiveBytes(limits)) throw tooLarge(label, limits);
      if (!ended) parser.write(chunk);
      if (pace.isDue()) await pace.pause();
    }
  } catch (error) {
    throw codeOf(error)?.startsWith('Z_') ? damaged(messageOf(error)) : error;
  }
  if (!ended) throw damaged('it has no end mark');
}

/** A tar can only be read in order, so its files' contents are copied, end to end, to a spool. */
export async function readTar(bytes: Bytes, label: string, context: ReadContext): Promise<Omit<Source, 'name'>> {
  const tree = createArchiveTree(label, context.limits);
  const contents = createSpool();
  const files = new Map<string, FileItem>();
  let size = 0;

  function list(entry: ReadEntry): void {
    const { path, type, linkpath = '' } = entry;
    if (path.includes('\uFFFD'))
      throw invalidPackage(`The name of ${shown(path)} in ${label} is not UTF-8. Rename it.`);
    if (fileTypes.has(type)) {
      const file = fileAt(contents, size, entry.size, ((entry.mode ?? 0) & 0o100) !== 0);
      tree.add(path, file);
      files.set(posix.normalize(path), file);
      size += entry.size;
      if (size <= MEMORY_BYTES) entry.on('data', contents.append);
    } else if (type === 'Link') {
      const file = files.get(posix.normalize(linkpath));
      if (!file) throw invalidPackage(`${label} has a hard link that leaves it, ${shown(path)}. Pack the file itself.`);
      tree.add(path, file);
    } else if (type === 'SymbolicLink') tree.add(path, { type: 'link', target: linkpath });
    else tree.add(path, type === 'Directory' || type === 'GNUDumpDir' ? 'folder' : { type: 'other' });
    entry.resume();
  }

  return closeOnFailure(contents, async () => {
    await scan(bytes, label, context, list);
    // Nothing goes to disk until the whole archive is known to be within the limits.
    if (size > MEMORY_BYTES) {
      let end = 0;
      await scan(bytes, label, context, (entry) => {
        if (fileTypes.has(entry.type)) {
          end += entry.size;
          if (end > MEMORY_BYTES) entry.on('data', contents.append);
        }
        entry.resume();
      });
    }
    bytes.close();
    return { label, root: tree.root, close: contents.close };
  });
}
