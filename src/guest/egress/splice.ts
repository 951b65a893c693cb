import type { Socket } from 'node:net';
import type { Duplex } from 'node:stream';

/** Joins a workload's connection to the one that leads out. Each direction ends by itself; a failure ends both. */
export function splice(inner: Socket, outer: Duplex): void {
  // A reset, so that the workload cannot take a cut download for a whole one.
  const reset = (): void => void (inner.destroyed || inner.resetAndDestroy());
  outer.on('error', () => {}).once('close', () => (outer.readableEnded ? inner.destroySoon() : reset()));
  if (inner.destroyed) return void outer.destroy();
  inner.once('close', (failed) => {
    if (failed || !inner.readableEnded) outer.destroy();
  });
  inner.pipe(outer).pipe(inner);
}
