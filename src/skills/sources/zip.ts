import { isUtf8 } from 'node:buffer';
import { constants } from 'node:fs';
import { pipeline } from 'node:stream';
import { crc32, createInflateRaw, inflateRawSync } from 'node:zlib';
import yauzl from 'yauzl';
import { messageOf, WarmboxError } from '../../api/errors.js';
import { MAX_PATH_BYTES, tooManyFiles } from '../budget.js';
import { type FileItem, invalidPackage, readStart, SMALL_FILE_BYTES, type Source, shown } from '../items.js';
import { exportedNameOf } from '../names.js';
import { type Bytes, streamBytes } from '../spool.js';
import { createArchiveTree } from './archive-tree.js';
import type { ReadContext } from './open-source.js';

const UTF8_FLAG = 0x800;
const UNICODE_PATH_FIELD = 0x7075;
const STORED = 0;
const DEFLATED = 8;
const LOCAL_HEADER_BYTES = 30;
const DOS_FOLDER = 0x10;
// Folders have entries too, and macOS adds a twin for each.
const MAX_ENTRIES_PER_FILE = 4;

/** Blocking reads: yauzl's own take two trips to the thread pool for every entry. */
class BytesReader extends yauzl.RandomAccessReader {
  readonly #bytes: Bytes;

  constructor(bytes: Bytes) {
    super();
    this.#bytes = bytes;
  }

  override read(
    into: Buffer,
    offset: number,
    length: number,
    position: number,
    done: (error: Error | null, count?: number) => void,
  ): void {
    const count = position < this.#bytes.size ? this.#bytes.read(position, length).copy(into, offset) : 0;
    process.nextTick(done, null, count);
  }
}

function damaged(label: string, error: unknown): WarmboxError {
  if (error instanceof WarmboxError) return error;
  const cause = messageOf(error).split('.')[0];
  return invalidPackage(`${label} is a damaged or cut-off zip (${cause}). Download or pack it again.`);
}

function decoderFor(encoding: string): TextDecoder {
  try {
    return new TextDecoder(encoding, { fatal: true });
  } catch {
    const message = `${shown(encoding)} is not a known zip encoding. Use one such as gbk, big5, shift_jis or cp866.`;
    throw new WarmboxError('INVALID_INPUT', message);
  }
}

function pathOf(entry: yauzl.Entry, label: string, decoder: TextDecoder | undefined): string {
  const { generalPurposeBitFlag: flags, fileNameRaw: raw, extraFields } = entry;
  const saysUnicode = flags & UTF8_FLAG || extraFields.some((field) => field.id === UNICODE_PATH_FIELD);
  if (!decoder || saysUnicode) {
    const path = yauzl.getFileNameLowLevel(UTF8_FLAG, raw, extraFields, true);
    if (isUtf8(raw) || !path.includes('\uFFFD')) return path;
  }
  try {
    if (decoder) return decoder.decode(raw);
  } catch {
    // The message below covers a wrong encoding too.
  }
  throw invalidPackage(
    `${label} has file names that are not ${decoder?.encoding ?? 'UTF-8'}, such as ${shown(raw.toString())}. ` +
      'Name their encoding with --zip-encoding (zipEncoding in code), such as gbk, big5, shift_jis or cp866.',
  );
}

function fileOfEntry(bytes: Bytes, entry: yauzl.Entry, label: string, path: string, executable: boolean): FileItem {
  const { compressedSize, uncompressedSize: size, compressionMethod, relativeOffsetOfLocalHeader: offset } = entry;
  const expectedCrc = entry.crc32;
  if (entry.isEncrypted()) throw invalidPackage(`${label} has a password. Pack it again without one.`);
  if (compressionMethod !== STORED && compressionMethod !== DEFLATED) {
    throw invalidPackage(`${label} compresses ${shown(path)} by a rare method. Pack it again with Deflate.`);
  }
  const isPlain = compressionMethod === STORED || compressedSize === 0;

  function findData(): number {
    const header = bytes.read(offset, LOCAL_HEADER_BYTES);
    return offset + LOCAL_HEADER_BYTES + header.readUInt16LE(26) + header.readUInt16LE(28);
  }

  function verify(length: number, crc: number): void {
    if (length !== size || crc !== expectedCrc) throw new Error("a file's size or checksum is wrong");
  }

  function readSmall(): Buffer {
    try {
      const stored = bytes.read(findData(), compressedSize);
      const sizes = { maxOutputLength: size + 1, chunkSize: Math.max(size + 1, 64) };
      const data = isPlain ? stored : inflateRawSync(stored, sizes);
      verify(data.length, crc32(data));
      return data;
    } catch (error) {
      throw damaged(label, error);
    }
  }

  async function* readLarge(): AsyncGenerator<Uint8Array> {
    try {
      const stored = streamBytes(bytes, findData(), compressedSize);
      let length = 0;
      let crc = 0;
      const chunks = isPlain ? stored : pipeline(stored, createInflateRaw({ chunkSize: 256 * 1024 }), () => {});
      for await (const chunk of chunks) {
        length += chunk.length;
        if (length > size) break;
        crc = crc32(chunk, crc);
        yield chunk;
      }
      verify(length, crc);
    } catch (error) {
      throw damaged(label, error);
    }
  }

  const read = Math.max(size, compressedSize) > SMALL_FILE_BYTES ? readLarge : readSmall;
  return { type: 'file', size, executable, read };
}

export async function readZip(bytes: Bytes, label: string, context: ReadContext): Promise<Omit<Source, 'name'>> {
  const { limits, pace, zipEncoding } = context;
  const decoder = zipEncoding ? decoderFor(zipEncoding) : undefined;
  const tree = createArchiveTree(label, limits);
  try {
    const options = { lazyEntries: true, decodeStrings: false };
    const zip = await yauzl.fromRandomAccessReaderPromise(new BytesReader(bytes), bytes.size, options);
    if (zip.entryCount > (limits.files + MAX_PATH_BYTES) * MAX_ENTRIES_PER_FILE) throw tooManyFiles(label, limits);
    let storedBytes = 0;
    for await (const entry of zip.eachEntry()) {
      if (pace.isDue()) await pace.pause();
      storedBytes += entry.compressedSize;
      if (storedBytes > bytes.size) throw new Error('its files overlap');
      const path = pathOf(entry, label, decoder);
      const mode = entry.externalFileAttributes >>> 16;
      const type = mode & constants.S_IFMT;
      if (/[/\\]$/.test(path) || type === constants.S_IFDIR || entry.externalFileAttributes & DOS_FOLDER) {
        tree.add(path, 'folder');
        continue;
      }
      const file = fileOfEntry(bytes, entry, label, path, (mode & 0o100) !== 0);
      if (type !== constants.S_IFLNK) tree.add(path, file);
      else tree.add(path, { type: 'link', target: (await readStart(path, file)).toString() });
    }
    return { label, root: tree.root, exportedName: exportedNameOf(String(zip.comment)), close: bytes.close };
  } catch (error) {
    throw damaged(label, error);
  }
}
