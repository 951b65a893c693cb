import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { pipeline } from 'node:stream';
import { createGzip } from 'node:zlib';
import { Header } from 'tar/header';
import { Pax } from 'tar/pax';
import { chunksOf } from '../api/content.js';
import type { ReadOptions, SkillSource } from '../api/warmbox.js';
import { type Entry, streamFile } from './items.js';
import { type ReadPackage, readPackage } from './read-package.js';
import { unreadable } from './sources/folder.js';
import { parseGitUrl } from './sources/git-url.js';
import { openSource, statSource } from './sources/open-source.js';

const BLOCK_BYTES = 512;
const BATCH_BYTES = 256 * 1024;
// The server has the last word on limits. These only stop the reading of a folder that no server would take.
const UPLOAD_LIMITS = { bytes: 8 * 1024 ** 3, files: 200_000 };

export type Upload = { fileName: string; data: AsyncIterable<Uint8Array>; warnings: string[]; name?: string };

function tarHeader({ path, item }: Entry): Buffer {
  const fields = {
    // Without the dot, a first name that starts with "PK" would pass for a zip.
    path: `./${path}`,
    linkpath: item.type === 'link' ? item.target : undefined,
    size: item.type === 'file' ? item.size : 0,
  };
  const type = item.type === 'file' ? 'File' : item.type === 'link' ? 'SymbolicLink' : 'Directory';
  const header = new Header({ ...fields, type, mode: item.type === 'file' && !item.executable ? 0o644 : 0o755 });
  const block = Buffer.alloc(BLOCK_BYTES);
  return header.encode(block) ? Buffer.concat([new Pax(fields).encode(), block]) : block;
}

async function* tarOf(found: ReadPackage): AsyncGenerator<Uint8Array> {
  try {
    for (const entry of found.entries) {
      yield tarHeader(entry);
      if (entry.item.type !== 'file') continue;
      yield* streamFile(entry.path, entry.item);
      yield Buffer.alloc(-entry.item.size & (BLOCK_BYTES - 1));
    }
    yield Buffer.alloc(2 * BLOCK_BYTES);
  } finally {
    found.close();
  }
}

// Gzip makes a trip to the thread pool for every chunk, however small.
async function* inBatches(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let batch: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    batch.push(chunk);
    size += chunk.length;
    if (size < BATCH_BYTES) continue;
    yield Buffer.concat(batch);
    batch = [];
    size = 0;
  }
  yield Buffer.concat(batch);
}

async function* tarGzOf(found: ReadPackage): AsyncGenerator<Uint8Array> {
  yield* pipeline(inBatches(tarOf(found)), createGzip({ level: 1, chunkSize: BATCH_BYTES }), () => {});
}

async function* readArchive(path: string): AsyncGenerator<Uint8Array> {
  try {
    yield* createReadStream(path);
  } catch (error) {
    throw unreadable(path, error);
  }
}

/** A source as an archive that a server publishes, under `name`, as the version that this process would have. */
export async function toUpload(source: SkillSource, options: ReadOptions = {}): Promise<Upload> {
  if (typeof source !== 'string') {
    return { fileName: source.fileName, data: chunksOf(source.data), warnings: [], name: options.name };
  }
  if (!parseGitUrl(source) && statSource(source).isFile()) {
    return { fileName: basename(source), data: readArchive(source), warnings: [], name: options.name };
  }
  const found = await readPackage((context) => openSource(source, context), UPLOAD_LIMITS, options);
  return { fileName: `${found.name}.tar.gz`, data: tarGzOf(found), warnings: found.sourceWarnings, name: found.name };
}
