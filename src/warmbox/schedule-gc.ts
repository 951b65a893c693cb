import type { GcReport } from '../api/results/system.js';
import { abortable } from '../lifecycle/abortable.js';
import { readCounters } from '../store/turns.js';
import type { Core } from './core.js';

const COLLECT_EVERY_MS = 10 * 60_000;
const GRACE_MS = 2000;

export type Collector = {
  collect(): Promise<GcReport>;
  /** Gives the run that began at opening a moment to end, or a user of the command line alone would never get one. */
  finishFirst(): Promise<void>;
};

/** Runs `gc` one at a time: when asked, after another process has died, and every so often, short-lived processes too. */
export function scheduleGc({ settings, sessions, background, store, owner, reserve }: Core): Collector {
  const policy = { reclaimAfterMs: settings.reclaimAfterSeconds * 1000, idleMs: settings.idleSleepSeconds * 1000 };
  const everyMs = Math.max(Math.min(COLLECT_EVERY_MS, policy.reclaimAfterMs / 2), 500);
  let last: Promise<unknown> = Promise.resolve();

  function collect(): Promise<GcReport> {
    const run = last.then(async () => (await import('../chats/collect-garbage.js')).collectGarbage(sessions, policy));
    last = run.catch(() => {});
    background.run(last);
    return run;
  }

  async function collectIfDue(): Promise<void> {
    await reserve.refill(store);
    const collectedAt = (await readCounters(store.db)).get('collectedAt') ?? 0;
    if (Date.now() - collectedAt > everyMs || (await owner.survey()).dead.length > 0) await collect();
  }

  // After the caller's first call is under way.
  const first = new Promise((resolve) => setImmediate(resolve)).then(() => {
    const timer = setInterval(() => background.run(collectIfDue()), Math.min(everyMs, 60_000)).unref();
    background.closing.addEventListener('abort', () => clearInterval(timer));
    return collectIfDue();
  });
  background.run(first);
  return { collect, finishFirst: () => abortable(first, AbortSignal.timeout(GRACE_MS)).catch(() => {}) };
}
