import { cancelled } from '../api/errors.js';
import { abortable } from './abortable.js';

/** Runs pieces of work one at a time, in the order in which they come. */
export class Queue {
  private last: Promise<unknown> = Promise.resolve();

  /** `signal` gives up the place. Work that has begun is waited for, so that all it started has ended when it settles. */
  run<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    let hasBegun = false;
    const result = this.last.then(() => {
      if (signal?.aborted) throw cancelled();
      hasBegun = true;
      return work();
    });
    this.last = result.catch(() => {});
    if (!signal) return result;
    return abortable(result, signal).catch((error: unknown) => (hasBegun ? result : Promise.reject(error)));
  }
}
