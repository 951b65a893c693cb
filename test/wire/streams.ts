import { PassThrough } from 'node:stream';
import { joinStreams } from '../../src/wire/join-streams.js';

/** The two ends of one byte stream. */
export function streamPair() {
  const up = new PassThrough();
  const down = new PassThrough();
  return [joinStreams(up, down), joinStreams(down, up)];
}

export const settle = () => new Promise((resolve) => setImmediate(resolve));
