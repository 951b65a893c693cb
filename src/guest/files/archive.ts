import { chmodSync, closeSync, lutimesSync, openSync, readSync, type Stats, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Channel } from '../../wire/channel.js';
import { MAX_DATA_BYTES } from '../../wire/frames.js';
import { createPackReader, PACK_END, type PackEntry, packHeader } from '../../wire/pack.js';
import { type GuestCalls, HOME, PROJECTS, SKILL_DATA, STATE_FILE, WORKSPACE } from '../../wire/protocol.js';
import { attempt } from '../failures.js';
import { killWorkloads } from '../processes/kill-tree.js';
import { batchWrites } from './batch.js';
import { onDisk } from './names.js';
import { openRegular } from './read.js';
import { forceFolder, removeTreeNow, unlockFolder } from './remove.js';
import { isSkillLink } from './setup-state.js';
import { isStaged } from './staging.js';
import { entriesOf, namesIn, shareTime, statOf, targetOf } from './walk.js';
import { writeAll } from './write.js';

const skippedPaths = new Set([dirname(STATE_FILE), ...['.cache', '.npm'].map((name) => `${HOME}/${name}`)]);
const cacheFolder = /\/(?:__pycache__|\.pytest_cache|\.mypy_cache|\.ruff_cache|node_modules\/\.cache)$/;

const isSkillData = (path: string): boolean => path === SKILL_DATA || path.startsWith(`${SKILL_DATA}/`);

function isLeftOut(path: string, stats: Stats): boolean {
  if (isSkillData(path)) return false;
  return skippedPaths.has(path) || (stats.isDirectory() ? cacheFolder.test(path) : isSkillLink(path));
}

/**
 * Moving a folder leaves no trace on what it holds: only its own change time, and its new parent's, hint at it. So all of
 * such a folder is kept, and `restore` can tell: one that was moved is not where setup makes it.
 */
function mayHaveMoved(path: string, folder: Stats, parent: Stats, since: number): boolean {
  if (path === PROJECTS || dirname(path) === PROJECTS) return false;
  return folder.birthtimeMs < since && folder.ctimeMs >= since && parent.ctimeMs >= since;
}

export async function archive({ since }: GuestCalls['archive']['params'], channel: Channel): Promise<null> {
  await killWorkloads();
  const output = batchWrites(channel);
  // The change time, since tar, unzip and mv keep the modification time.
  const isChats = (path: string, stats: Stats): boolean => stats.ctimeMs >= since || isSkillData(path);

  function header(path: string, stats: Stats, entry: Pick<PackEntry, 'type' | 'size' | 'target'>): Promise<void> {
    const found = {
      mode: stats.mode & 0o7777,
      modifiedAt: stats.mtimeMs,
      isSetups: !isChats(path, stats) || undefined,
    };
    return output.write(packHeader({ ...entry, ...found, path: path.slice(1) }));
  }

  async function addFile(path: string, stats: Stats): Promise<void> {
    const locked = (stats.mode & 0o400) === 0;
    if (locked) chmodSync(onDisk(path), stats.mode | 0o400);
    const { fd, size } = openRegular(path);
    try {
      if (locked) chmodSync(onDisk(path), stats.mode);
      await header(path, stats, { type: 'file', size });
      for (let left = size; left > 0; left -= MAX_DATA_BYTES) {
        const data = Buffer.alloc(Math.min(left, MAX_DATA_BYTES));
        readSync(fd, data);
        await output.write(data);
      }
    } finally {
      closeSync(fd);
    }
  }

  async function add(path: string, stats: Stats, whole: boolean, parent?: Stats): Promise<void> {
    await shareTime();
    const changed = whole || isChats(path, stats);
    if (stats.isDirectory()) {
      if (changed) await header(path, stats, { type: 'directory', size: 0 });
      unlockFolder(path, stats);
      const keepsAll = whole || (parent !== undefined && mayHaveMoved(path, stats, parent, since));
      for (const entry of entriesOf(path, attempt(() => namesIn(path)) ?? [])) {
        if (isStaged(entry.name) || isLeftOut(entry.path, entry.stats)) continue;
        await add(entry.path, entry.stats, keepsAll, stats);
      }
    } else if (changed && stats.isSymbolicLink()) {
      await header(path, stats, { type: 'link', size: 0, target: targetOf(path) });
    } else if (changed && stats.isFile()) {
      await addFile(path, stats);
    }
  }

  for (const root of [WORKSPACE, HOME]) {
    const stats = statOf(root);
    if (stats) await add(root, stats, false);
  }
  await output.write(PACK_END);
  await output.flush();
  return null;
}

function finishEntry({ path, type, mode, modifiedAt }: PackEntry): void {
  if (type !== 'link') chmodSync(onDisk(path), mode);
  if (modifiedAt !== undefined) lutimesSync(onDisk(path), new Date(modifiedAt), new Date(modifiedAt));
}

export async function restore({ part }: GuestCalls['restore']['params'], channel: Channel): Promise<null> {
  const folders: PackEntry[] = [];
  const made = new Set<string>();
  let file: { entry: PackEntry; fd: number } | undefined;

  const reader = createPackReader({
    entry(packed) {
      const entry = { ...packed, path: `/${packed.path}` };
      const { path, type, target = '' } = entry;
      if (isSkillData(path) !== (part === 'skill-data')) return;
      if (entry.isSetups && !made.has(dirname(path))) return;
      forceFolder(dirname(path));
      const existing = statOf(path);
      if (type === 'directory' && existing?.isDirectory()) {
        // Setup made it. With its times set, the next archive would take it for moved, and grow by all that it holds.
        if ((existing.mode & 0o7777) !== entry.mode) folders.push({ ...entry, modifiedAt: undefined });
        return;
      }
      removeTreeNow(path);
      if (type === 'file') {
        file = { entry, fd: openSync(onDisk(path), 'wx', 0o600) };
      } else if (type === 'link') {
        symlinkSync(onDisk(target), onDisk(path));
        finishEntry(entry);
      } else {
        forceFolder(path);
        made.add(path);
        folders.push(entry);
      }
    },
    data: (chunk) => file && writeAll(file.fd, chunk),
    endEntry() {
      const done = file;
      file = undefined;
      if (!done) return;
      closeSync(done.fd);
      finishEntry(done.entry);
    },
  });
  try {
    await channel.inbox.read(reader.push);
    reader.end();
  } finally {
    if (file) closeSync(file.fd);
  }
  // Last, and deepest first: filling a folder changes its time, and its mode may forbid that.
  for (const folder of folders.reverse()) attempt(() => finishEntry(folder));
  return null;
}
