import type { Channel } from '../../wire/channel.js';
import { shareTime } from './walk.js';

const BATCH_BYTES = 64 * 1024;

/** Joins many small writes into few frames. `write` throws once the call is cancelled. */
export function batchWrites(channel: Channel): { write(data: Buffer): Promise<void>; flush(): Promise<void> } {
  let parts: Buffer[] = [];
  let bytes = 0;
  function flush(): Promise<void> {
    const data = Buffer.concat(parts);
    parts = [];
    bytes = 0;
    return channel.write(data);
  }
  async function write(data: Buffer): Promise<void> {
    parts.push(data);
    bytes += data.length;
    await (bytes >= BATCH_BYTES ? flush() : shareTime());
    channel.throwIfStopped();
  }
  return { write, flush };
}
