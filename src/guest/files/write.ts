import { closeSync, fchmodSync, mkdirSync, openSync, renameSync, statSync, writeSync } from 'node:fs';
import { dirname, parse, resolve } from 'node:path';
import type { Channel } from '../../wire/channel.js';
import type { GuestCalls } from '../../wire/protocol.js';
import { failure } from '../failures.js';
import { onDisk } from './names.js';
import { requireRegular } from './read.js';
import { staged } from './staging.js';
import { statOf, targetOf } from './walk.js';

const MAX_LINKS = 40;

export function writeAll(fd: number, data: Uint8Array): void {
  for (let at = 0; at < data.length; ) at += writeSync(fd, data, at);
}

/** Writing to a link writes to its target, as a shell's `>` does. Paths stay unresolved, for `..` after a link. */
function followLinks(path: string): string {
  let current = path;
  for (let links = 0; statOf(current)?.isSymbolicLink(); links++) {
    if (links === MAX_LINKS) throw failure('ELOOP', path);
    const target = targetOf(current);
    current = target.startsWith('/') ? target : `${dirname(current)}/${target}`;
  }
  return current;
}

function freeName(path: string): string {
  const { dir, base, ext } = parse(path);
  const suffix = /.(\.tar\.\w+)$/.exec(base)?.[1] ?? ext;
  const stem = base.slice(0, base.length - suffix.length);
  let free = path;
  for (let copy = 2; statOf(free); copy++) free = resolve(dir, `${stem}-${copy}${suffix}`);
  return free;
}

export function writeFile(params: GuestCalls['writeFile']['params'], channel: Channel): Promise<{ path: string }> {
  const { path, keepExisting } = params;
  if (path.endsWith('/')) throw failure('EISDIR', path);
  const target = keepExisting ? path : followLinks(path);
  const existing = keepExisting ? undefined : statSync(onDisk(target), { throwIfNoEntry: false });
  if (existing) requireRegular(path, existing);
  mkdirSync(onDisk(dirname(target)), { recursive: true });
  return staged(target, async (stage) => {
    const fd = openSync(onDisk(stage), 'wx');
    try {
      if (existing) fchmodSync(fd, existing.mode);
      await channel.inbox.read((data) => writeAll(fd, data));
    } finally {
      closeSync(fd);
    }
    const destination = keepExisting ? freeName(target) : target;
    renameSync(onDisk(stage), onDisk(destination));
    return { path: keepExisting ? destination : path };
  });
}
