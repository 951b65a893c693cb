import { openSync, type Stats, statSync } from 'node:fs';
import { chunksOf } from '../../api/content.js';
import { codeOf, WarmboxError } from '../../api/errors.js';
import type { PackageLimits } from '../../api/options.js';
import type { SkillSource } from '../../api/warmbox.js';
import { maxArchiveBytes, tooLarge } from '../budget.js';
import type { Source } from '../items.js';
import { archiveName } from '../names.js';
import type { Pace } from '../pace.js';
import { type Bytes, closeOnFailure, createSpool, fileBytes } from '../spool.js';
import { folderSource, unreadable } from './folder.js';
import { formatOf, notAnArchive } from './format.js';
import { parseGitUrl } from './git-url.js';

export type ReadContext = { limits: PackageLimits; pace: Pace; zipEncoding?: string; signal?: AbortSignal };

const SNIFF_BYTES = 512;

async function spoolArchive(data: AsyncIterable<Uint8Array>, label: string, context: ReadContext): Promise<Bytes> {
  const spool = createSpool();
  return closeOnFailure(spool, async () => {
    for await (const chunk of data) {
      if (spool.size + chunk.length > maxArchiveBytes(context.limits)) throw tooLarge(label, context.limits);
      const wasSniffed = spool.size >= SNIFF_BYTES;
      spool.append(chunk);
      if (!wasSniffed && spool.size >= SNIFF_BYTES && !formatOf(spool.read(0, SNIFF_BYTES))) throw notAnArchive(label);
      if (context.pace.isDue()) await context.pace.pause();
    }
    return spool;
  });
}

function openArchive(bytes: Bytes, label: string, name: string, context: ReadContext): Promise<Source> {
  return closeOnFailure(bytes, async () => {
    const format = formatOf(bytes.read(0, SNIFF_BYTES));
    if (!format) throw notAnArchive(label);
    if (bytes.size > maxArchiveBytes(context.limits)) throw tooLarge(label, context.limits);
    const read = format === 'zip' ? (await import('./zip.js')).readZip : (await import('./tar.js')).readTar;
    return { ...(await read(bytes, label, context)), name };
  });
}

export function statSource(path: string): Stats {
  try {
    return statSync(path);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'ENOTDIR') throw unreadable(path, error);
    throw new WarmboxError('NOT_FOUND', `There is no folder or archive at "${path}". Check the path.`);
  }
}

function openPath(path: string, context: ReadContext): Source | Promise<Source> {
  const stats = statSource(path);
  if (stats.isDirectory()) return folderSource(path);
  if (!stats.isFile()) throw notAnArchive(path);
  let fd: number;
  try {
    fd = openSync(path, 'r');
  } catch (error) {
    throw unreadable(path, error);
  }
  return openArchive(fileBytes(fd, stats.size), path, archiveName(path), context);
}

export async function openSource(source: SkillSource, context: ReadContext): Promise<Source> {
  if (typeof source !== 'string') {
    if (typeof source?.fileName !== 'string' || typeof source.data !== 'object' || !source.data) {
      throw new WarmboxError('INVALID_INPUT', 'A skill must be a path, a git URL, or { fileName, data } with bytes.');
    }
    const { fileName, data } = source;
    const knownSize = data instanceof Blob ? data.size : data instanceof Uint8Array ? data.length : 0;
    if (knownSize > maxArchiveBytes(context.limits)) throw tooLarge(fileName, context.limits);
    return openArchive(await spoolArchive(chunksOf(data), fileName, context), fileName, archiveName(fileName), context);
  }
  const location = parseGitUrl(source);
  if (!location) return openPath(source, context);
  const { withGitArchive } = await import('./git.js');
  return withGitArchive(location, context.signal, async (data, name) =>
    openArchive(await spoolArchive(data, location.label, context), location.label, name, context),
  );
}
