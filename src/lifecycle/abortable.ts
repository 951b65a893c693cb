import { cancelled } from '../api/errors.js';

/** Stops waiting for `work` when `signal` aborts. The work itself goes on. */
export function abortable<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(cancelled());
    signal.addEventListener('abort', abort, { once: true });
    if (signal.aborted) abort();
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** Runs `work` with a signal that aborts when either does. `AbortSignal.any` leaves a little on `lasting` every time. */
export async function withEither<T>(
  lasting: AbortSignal,
  own: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  if (!own) return work(lasting);
  const either = new AbortController();
  const abort = (): void => either.abort();
  for (const signal of [lasting, own]) {
    signal.addEventListener('abort', abort);
    if (signal.aborted) abort();
  }
  try {
    return await work(either.signal);
  } finally {
    for (const signal of [lasting, own]) signal.removeEventListener('abort', abort);
  }
}
