import { closeSync, mkdirSync, openSync, renameSync, symlinkSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { codeOf } from '../../api/errors.js';
import type { Channel } from '../../wire/channel.js';
import { readPack } from '../../wire/pack.js';
import { runTool } from '../processes/run-tool.js';
import { forceFolder, removeTree } from './remove.js';
import { staged, thenRemove } from './staging.js';
import { statOf } from './walk.js';
import { writeAll } from './write.js';

async function unpack(root: string, channel: Channel): Promise<void> {
  const folders = new Set<string>();
  let fd: number | undefined;
  // One level at a time, so that a link from earlier in the pack is an error and is never written through.
  function makeFolder(path: string): void {
    if (folders.has(path)) return;
    if (path !== root) makeFolder(path.slice(0, path.lastIndexOf('/')));
    mkdirSync(path);
    folders.add(path);
  }
  function endEntry(): void {
    if (fd !== undefined) closeSync(fd);
    fd = undefined;
  }
  makeFolder(root);
  try {
    await readPack(channel.inbox, {
      entry({ path: relative, type, mode, target = '' }) {
        const path = `${root}/${relative}`;
        makeFolder(type === 'directory' ? path : path.slice(0, path.lastIndexOf('/')));
        if (type === 'link') symlinkSync(target, path);
        else if (type === 'file') fd = openSync(path, 'wx', (mode & 0o777) | 0o600);
      },
      data: (chunk) => fd === undefined || writeAll(fd, chunk),
      endEntry,
    });
  } finally {
    endEntry();
  }
}

/** Keeps the latest old folder of each name, since a chat may have saved files in it. */
async function moveAside(path: string): Promise<void> {
  const aside = `${dirname(path)}/.replaced/${basename(path)}`;
  forceFolder(dirname(aside));
  await removeTree(aside);
  try {
    renameSync(path, aside);
  } catch (error) {
    // Overlayfs cannot rename a folder that comes from a lower layer.
    if (codeOf(error) !== 'EXDEV') throw error;
    await runTool('cp', ['-a', '--', path, aside]);
    await thenRemove(path, () => {});
  }
}

export async function deploy({ path }: { path: string }, channel: Channel): Promise<null> {
  forceFolder(dirname(path));
  await staged(path, async (stage) => {
    await unpack(stage, channel);
    if (statOf(path)) await moveAside(path);
    renameSync(stage, path);
  });
  return null;
}
