import { createHash } from 'node:crypto';
import type { Duplex } from 'node:stream';
import { WarmboxError } from '../../../api/errors.js';
import { GREETING_PREFIX, type Greeting } from '../../../guest/listen-greeting.js';
import { CA_BUNDLE_PATH, hostCaBundle } from '../../../network/host-trust.js';
import { SUDO_SCRIPT } from '../sudo.js';

const PATIENCE_MS = 60_000;

let line: Buffer | undefined;

function greetingLine(): Buffer {
  const files = [
    { path: CA_BUNDLE_PATH, text: hostCaBundle(), mode: 0o644 },
    { path: '/usr/local/bin/sudo', text: SUDO_SCRIPT, mode: 0o755 },
  ];
  const greeting: Greeting = { stamp: createHash('sha256').update(JSON.stringify(files)).digest('hex'), files };
  return Buffer.from(`${GREETING_PREFIX}${JSON.stringify(greeting)}\n`);
}

/** Opens a connection to a container's guest. Once it resolves, the stream is ready for frames. */
export function greet(stream: Duplex): Promise<void> {
  line ??= greetingLine();
  stream.write(line);
  return new Promise((resolve, reject) => {
    const unavailable = (cause: string): WarmboxError =>
      new WarmboxError('SANDBOX_UNAVAILABLE', `The sandbox's guest ${cause}. Run "warmbox doctor".`);
    const timer = setTimeout(() => stream.destroy(unavailable('did not start in time')), PATIENCE_MS);
    const fail = (error?: unknown): void => {
      clearTimeout(timer);
      reject(error instanceof Error ? error : unavailable('ended as it started'));
    };
    if (stream.destroyed) return fail(stream.errored);
    stream.on('error', fail).on('close', fail).on('end', fail);
    stream.on('readable', function read() {
      if (stream.read(1) === null) return;
      stream.off('readable', read);
      clearTimeout(timer);
      // A stream starts to flow again only on the tick after its last 'readable' listener has gone.
      setImmediate(resolve);
    });
  });
}
