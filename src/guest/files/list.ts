import type { Stats } from 'node:fs';
import type { Channel } from '../../wire/channel.js';
import type { GuestCalls, ListedFile } from '../../wire/protocol.js';
import { attempt } from '../failures.js';
import { batchWrites } from './batch.js';
import { isStaged } from './staging.js';
import { entriesOf, namesIn, shareTime, targetOf } from './walk.js';

function describe(path: string, relative: string, stats: Stats): ListedFile {
  const common = { path: relative, size: stats.size, modifiedAt: Math.floor(stats.mtimeMs) };
  if (stats.isFile()) return { ...common, type: 'file', executable: (stats.mode & 0o111) !== 0 };
  if (stats.isSymbolicLink()) return { ...common, type: 'link', target: attempt(() => targetOf(path)) ?? '' };
  return { ...common, size: 0, type: stats.isDirectory() ? 'directory' : 'other' };
}

export async function listFiles(params: GuestCalls['listFiles']['params'], channel: Channel): Promise<null> {
  const { recursive, modifiedSince = Number.NEGATIVE_INFINITY } = params;
  const output = batchWrites(channel);

  async function list(folder: string, names: string[], prefix: string): Promise<void> {
    for (const { name, path, stats } of entriesOf(folder, names)) {
      if (isStaged(name)) continue;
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
