import type { Failure } from './state.js';

const SLOW_MS = 5000;
const FIRST_WAIT_MS = 60_000;
const LONGEST_WAIT_MS = 3600_000;

/** The failure to store after `previous`, for the app with the fingerprint `app`. */
export function nextFailure(
  previous: Failure | undefined,
  run: { durationMs: number; timedOut: boolean; reason: string },
  app: string,
  now: number,
): Failure {
  const before = previous?.app === app ? previous.slowInARow : 0;
  const slow = run.timedOut || run.durationMs > SLOW_MS;
  return { app, slowInARow: slow ? before + 1 : 0, at: now, reason: run.reason.slice(0, 500) };
}

/** How much longer a step is deferred; 0 if it is not. */
export function deferredForMs(failure: Failure | undefined, app: string, now: number): number {
  if (!failure || failure.app !== app || failure.slowInARow < 2 || failure.at > now) return 0;
  const wait = Math.min(FIRST_WAIT_MS * 2 ** (failure.slowInARow - 2), LONGEST_WAIT_MS);
  return Math.max(0, failure.at + wait - now);
}
