import { closeSync, constants, fstatSync, openSync, readSync, type Stats } from 'node:fs';
import { WarmboxError } from '../../api/errors.js';
import type { Channel } from '../../wire/channel.js';
import { MAX_DATA_BYTES } from '../../wire/frames.js';
import type { GuestCalls } from '../../wire/protocol.js';
import { attempt, failure } from '../failures.js';
import { onDisk } from './names.js';

export function requireRegular(path: string, stats: Stats): void {
  if (!stats.isFile()) throw failure(stats.isDirectory() ? 'EISDIR' : 'ENXIO', path);
}

/** Opens a regular file, and never waits as opening a FIFO would. */
export function openRegular(path: string): { fd: number; size: number } {
  const fd = openSync(onDisk(path), constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOCTTY);
  try {
    const stats = fstatSync(fd);
    requireRegular(path, stats);
    return { fd, size: stats.size };
  } catch (error) {
    closeSync(fd);
    throw error;
  }
}

/** The text of a readable regular file within `maxBytes`, else nothing. */
export function readSmallText(path: string, maxBytes: number): string | undefined {
  return attempt(() => {
    const { fd, size } = openRegular(path);
    try {
      if (size > maxBytes) return undefined;
      const data = Buffer.allocUnsafe(size);
      return data.toString('utf8', 0, readSync(fd, data, 0, size, 0));
    } finally {
      closeSync(fd);
    }
  });
}

export async function readFile(params: GuestCalls['readFile']['params'], channel: Channel): Promise<null> {
  const { path, maxBytes = Number.POSITIVE_INFINITY } = params;
  const { fd, size } = openRegular(path);
  const checkSize = (bytes: number): void => {
    if (bytes <= maxBytes) return;
    throw new WarmboxError('LIMIT_EXCEEDED', `${path} has ${bytes} bytes, over the limit of ${maxBytes}. Stream it.`);
  };
  try {
    checkSize(size);
    // Files in /proc claim to be empty. Any other is read to the size that it had, so that a growing log has an end.
    const end = size || Number.POSITIVE_INFINITY;
    const buffer = Buffer.allocUnsafe(Math.min(end, MAX_DATA_BYTES));
    for (let sent = 0; sent < end; ) {
      const count = readSync(fd, buffer, 0, Math.min(buffer.length, end - sent), null);
      if (count === 0) break;
      sent += count;
      checkSize(sent);
      await channel.write(buffer.subarray(0, count));
      channel.throwIfStopped();
    }
    return null;
  } finally {
    closeSync(fd);
  }
}
