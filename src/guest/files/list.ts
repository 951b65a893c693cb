import { readdirSync, type Stats } from 'node:fs';
import type { Channel } from '../../wire/channel.js';
import { type GuestCalls, type ListedFile, MAX_LISTED_FILES, tooManyToList } from '../../wire/protocol.js';
import { attempt } from '../failures.js';
import { batchWrites } from './batch.js';
import { isStaged } from './staging.js';
import { entriesOf, namesIn, shareTime, targetOf } from './walk.js';

/** A listing that reaches this length is counted first, which is much quicker than describing all of it. */
const COUNT_AT = MAX_LISTED_FILES / 20;

function describe(path: string, relative: string, stats: Stats): ListedFile {
  const common = { path: relative, size: stats.size, modifiedAt: Math.floor(stats.mtimeMs) };
  if (stats.isFile()) return { ...common, type: 'file', executable: (stats.mode & 0o111) !== 0 };
  if (stats.isSymbolicLink()) return { ...common, type: 'link', target: attempt(() => targetOf(path)) ?? '' };
  return { ...common, size: 0, type: stats.isDirectory() ? 'directory' : 'other' };
}

async function refuseIfTooMany(path: string, recursive: boolean): Promise<void> {
  const folders = [path];
  let count = 0;
  for (const folder of folders) {
    for (const entry of attempt(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
      if (isStaged(entry.name)) continue;
      if (++count > MAX_LISTED_FILES) throw tooManyToList(path);
      if (recursive && entry.isDirectory()) folders.push(`${folder}/${entry.name}`);
    }
    await shareTime();
  }
}

export async function listFiles(params: GuestCalls['listFiles']['params'], channel: Channel): Promise<null> {
  const { recursive, modifiedSince = Number.NEGATIVE_INFINITY } = params;
  const output = batchWrites(channel);
  let listed = 0;

  async function list(folder: string, names: string[], prefix: string): Promise<void> {
    for (const { name, path, stats } of entriesOf(folder, names)) {
      if (isStaged(name)) continue;
      if (++listed === COUNT_AT && params.modifiedSince === undefined) await refuseIfTooMany(params.path, recursive);
      if (stats.mtimeMs >= modifiedSince) {
        await output.write(Buffer.from(`${JSON.stringify(describe(path, prefix + name, stats))}\n`));
      }
      await shareTime();
      channel.throwIfStopped();
      if (recursive && stats.isDirectory()) await list(path, attempt(() => namesIn(path)) ?? [], `${prefix}${name}/`);
    }
  }

  await list(params.path, namesIn(params.path), '');
  await output.flush();
  return null;
}
