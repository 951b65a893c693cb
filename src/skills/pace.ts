import { setImmediate } from 'node:timers/promises';
import { cancelled } from '../api/errors.js';

const SLICE_MS = 8;

export type Pace = { isDue(): boolean; pause(): Promise<void> };

/** Packages are read with blocking calls, which are several times faster. Pauses keep live turns and Ctrl-C prompt. */
export function createPace(signal?: AbortSignal): Pace {
  let due = performance.now() + SLICE_MS;
  return {
    isDue: () => performance.now() > due || signal?.aborted === true,
    async pause() {
      await setImmediate();
      if (signal?.aborted) throw cancelled();
      due = performance.now() + SLICE_MS;
    },
  };
}
