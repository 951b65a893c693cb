import { createReadStream, createWriteStream } from 'node:fs';
import { access, constants, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { getSystemErrorMap } from 'node:util';
import { codeOf, toWarmboxError, WarmboxError } from '../api/errors.js';

/** A failure on one of the user's own files, in words that name the file. */
export function fileError(error: unknown, doing: 'read' | 'write', path: string): WarmboxError {
  const known = toWarmboxError(error);
  const cause = [...getSystemErrorMap().values()].find(([code]) => code === codeOf(error));
  if (known.code !== 'INTERNAL' || !cause) return known;
  const [code, words] = cause;
  return new WarmboxError(
    code === 'ENOENT' ? 'NOT_FOUND' : 'INVALID_INPUT',
    `Cannot ${doing} ${path}: ${code === 'EISDIR' ? 'it is a folder' : words}. Check the path.`,
    { cause: error },
  );
}

export async function* readFileChunks(path: string): AsyncGenerator<Uint8Array> {
  try {
    yield* createReadStream(path, { highWaterMark: 1024 * 1024 });
  } catch (error) {
    throw fileError(error, 'read', path);
  }
}

/** Whole or not at all, and never through a link that is at `path`. */
export async function saveFile(path: string, chunks: AsyncIterable<Uint8Array>): Promise<void> {
  const partial = join(dirname(path), `.warmbox-${crypto.randomUUID()}`);
  try {
    await pipeline(chunks, createWriteStream(partial, { flags: 'wx' }));
    await rename(partial, path);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    throw fileError(error, 'write', path);
  }
}

/** Checks every file first, so that a mistyped name is refused before a long setup and not after it. */
export async function openAttachments(paths: string[]): Promise<{ name: string; data: AsyncIterable<Uint8Array> }[]> {
  for (const path of paths) {
    await access(path, constants.R_OK).catch((error) => {
      throw fileError(error, 'read', path);
    });
    if ((await stat(path)).isDirectory()) {
      throw new WarmboxError('INVALID_INPUT', `${path} is a folder. Copy it with "warmbox chat cp", or attach a zip.`);
    }
  }
  return paths.map((path) => ({ name: basename(path), data: readFileChunks(path) }));
}
